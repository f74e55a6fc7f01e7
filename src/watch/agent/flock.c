#include "fabdiag/watch/agent/flock.h"

#include "fabdiag/providers/providers.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/proc.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A launcher's signal reaches the processes of a job one after another. */
#define SAME_MOMENT_NS (200 * MILLISECOND)

const char *const fate_names[] = {"running",    "stopped", "ended", "died",
                                  "terminated", "silent",  NULL};

void flock_clear(struct flock *flock)
{
    ARRAY_EACH(process, flock->processes) {
        munmap(process->watched, sizeof *process->watched);
        observer_clear(&process->observer);
    }
    free(flock->processes.items);
    json_decref(flock->ranks);
    json_decref(flock->wanted);
    json_decref(flock->nics);
}

/* Anybody on the node can write to an abstract socket. */
static void admit(struct flock *flock, int file, struct ucred sender)
{
    struct stat status;
    bool fits = sender.uid == geteuid() && sender.pid > 0 && fstat(file, &status) == 0 &&
                status.st_size == sizeof(struct watched_page);
    void *page =
        fits ? mmap(NULL, sizeof(struct watched_page), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
             : MAP_FAILED;
    close(file);
    if (page == MAP_FAILED)
        return;
    /* It has executed another program. */
    ARRAY_EACH(earlier, flock->processes)
        if (earlier->id == sender.pid && !fate_is_gone(earlier->fate))
            earlier->fate = FATE_ENDED;
    ARRAY_PUSH(flock->processes, (struct process){sender.pid, page, .started_ns = clock_now_ns()});
}

void flock_admit(struct flock *flock, int socket)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred)) + CMSG_LEN(sizeof(int))];
    for (struct msghdr message;
         message = (struct msghdr){.msg_control = control, .msg_controllen = sizeof control},
         recvmsg(socket, &message, MSG_CMSG_CLOEXEC) >= 0;) {
        struct ucred sender = {0};
        int file = -1;
        for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part;
             part = CMSG_NXTHDR(&message, part)) {
            if (part->cmsg_type == SCM_CREDENTIALS)
                memcpy(&sender, CMSG_DATA(part), sizeof sender);
            if (part->cmsg_type == SCM_RIGHTS)
                memcpy(&file, CMSG_DATA(part), sizeof file);
        }
        if (file >= 0)
            admit(flock, file, sender);
    }
}

static void note_gone(const struct flock *flock, struct process *process)
{
    bool was_in_order = process->watched->has_exited || !process->watched->open_endpoints;
    process->gone_ns = clock_now_ns();
    process->fate = flock->terminated_ns ? FATE_TERMINATED : was_in_order ? FATE_ENDED : FATE_DIED;
}

static void count_calls(struct process *process)
{
    if (process->now_ms - process->counted_ms[1] < 1000)
        return;
    process->calls_before[0] = process->calls_before[1];
    process->counted_ms[0] = process->counted_ms[1];
    process->calls_before[1] = page_call_count(&process->watched->page);
    process->counted_ms[1] = process->now_ms;
}

void flock_tick(struct flock *flock)
{
    ARRAY_EACH(process, flock->processes) {
        if (fate_is_gone(process->fate))
            continue;
        char state = proc_state(process->id);
        process->now_ms = (uint32_t)((clock_now_ns() - process->started_ns) / MILLISECOND);
        observer_tick(&process->observer, &process->watched->page, process->now_ms);
        count_calls(process);
        if (state == 'Z' || state == 'X')
            note_gone(flock, process);
        else
            process->fate = state == 'T' || state == 't' ? FATE_STOPPED : FATE_RUNNING;
    }
}

void flock_note_end(struct flock *flock, pid_t id, int status)
{
    flock_tick(flock);
    if (!WIFSIGNALED(status))
        return;
    if (WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGINT)
        flock_note_termination(flock);
    ARRAY_EACH(process, flock->processes) {
        if (process->id == id && process->fate != FATE_TERMINATED) {
            process->fate = FATE_DIED;
            process->signal_number = WTERMSIG(status);
        }
    }
}

void flock_note_termination(struct flock *flock)
{
    if (flock->terminated_ns)
        return;
    flock->terminated_ns = clock_now_ns();
    ARRAY_EACH(process, flock->processes)
        if (process->fate == FATE_DIED && flock->terminated_ns - process->gone_ns < SAME_MOMENT_NS)
            process->fate = FATE_TERMINATED;
}

void flock_signal(const struct flock *flock, int number)
{
    ARRAY_EACH(process, flock->processes)
        if (!fate_is_gone(process->fate))
            kill(process->id, number);
}

void flock_remove_leftovers(const struct flock *flock)
{
    int64_t deadline = clock_now_ns() + SECOND;
    ARRAY_EACH(process, flock->processes) {
        if (fate_is_gone(process->fate) && process->fate != FATE_TERMINATED)
            continue;
        while (!proc_is_gone(process->id) && clock_now_ns() < deadline)
            clock_sleep(MILLISECOND);
        provider_remove_leftovers(process->id);
    }
}
