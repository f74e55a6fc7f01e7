#include "processes.h"

#include "fabdiag/providers/providers.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/proc.h"
#include "fabdiag/util/sockets.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A launcher's signal reaches the processes of a job one after another. */
#define SAME_MOMENT_NS (200 * MILLISECOND)

const char *const watched_status_names[] = {"running",    "stopped", "ended", "died",
                                            "terminated", "silent",  NULL};

void processes_clear(struct watched_processes *processes)
{
    ARRAY_EACH(process, processes->all) {
        munmap(process->watched, sizeof *process->watched);
        observer_clear(&process->observer);
        mapped_files_free(&process->files);
    }
    free(processes->all.items);
    json_decref(processes->ranks);
    json_decref(processes->wanted);
    json_decref(processes->nics);
}

/* Anybody on the node can write to an abstract socket. */
static void admit(struct watched_processes *processes, int file, struct ucred sender)
{
    struct stat status;
    bool fits = sender.uid == geteuid() && sender.pid > 0 && fstat(file, &status) == 0 &&
                status.st_size == sizeof(struct watch_page);
    void *page =
        fits ? mmap(NULL, sizeof(struct watch_page), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
             : MAP_FAILED;
    close(file);
    if (page == MAP_FAILED)
        return;
    /* It has executed another program. */
    ARRAY_EACH(earlier, processes->all)
        if (earlier->id == sender.pid && !process_has_gone(earlier->status))
            earlier->status = PROCESS_ENDED;
    ARRAY_PUSH(processes->all,
               (struct process){sender.pid, page, .files = mapped_files_read(sender.pid),
                                .started_ns = clock_now_ns()});
}

void processes_admit(struct watched_processes *processes, int socket)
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
            admit(processes, file, sender);
    }
}

static void note_gone(const struct watched_processes *processes, struct process *process)
{
    bool was_in_order = process->watched->has_exited || !process->watched->open_endpoints;
    process->gone_ns = clock_now_ns();
    process->status = processes->terminated_ns ? PROCESS_TERMINATED
                      : was_in_order           ? PROCESS_ENDED
                                               : PROCESS_DIED;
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

void processes_tick(struct watched_processes *processes)
{
    ARRAY_EACH(process, processes->all) {
        if (process_has_gone(process->status))
            continue;
        char state = proc_state(process->id);
        process->now_ms = (uint32_t)((clock_now_ns() - process->started_ns) / MILLISECOND);
        observer_tick(&process->observer, &process->watched->page, process->now_ms);
        count_calls(process);
        if (state == 'Z' || state == 'X')
            note_gone(processes, process);
        else
            process->status = state == 'T' || state == 't' ? PROCESS_STOPPED : PROCESS_RUNNING;
    }
}

void processes_note_end(struct watched_processes *processes, pid_t id, int status)
{
    processes_tick(processes);
    if (!WIFSIGNALED(status))
        return;
    if (WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGINT)
        processes_note_termination(processes);
    ARRAY_EACH(process, processes->all) {
        if (process->id == id && process->status != PROCESS_TERMINATED) {
            process->status = PROCESS_DIED;
            process->signal_number = WTERMSIG(status);
        }
    }
}

void processes_note_termination(struct watched_processes *processes)
{
    if (processes->terminated_ns)
        return;
    processes->terminated_ns = clock_now_ns();
    ARRAY_EACH(process, processes->all)
        if (process->status == PROCESS_DIED &&
            processes->terminated_ns - process->gone_ns < SAME_MOMENT_NS)
            process->status = PROCESS_TERMINATED;
}

json_t *processes_describe_unseen(const struct watched_processes *processes, pid_t program,
                                  int status)
{
    bool has_crashed = WIFSIGNALED(status) && !processes->terminated_ns;
    ARRAY_EACH(process, processes->all)
        if (process->id == program || !has_crashed)
            return NULL;
    return json_pack(
        "{sbsisiso}", "crashed", has_crashed, "signal", WIFSIGNALED(status) ? WTERMSIG(status) : 0,
        "code", WIFEXITED(status) ? WEXITSTATUS(status) : 0, "host", json_text(host_name().text));
}

void processes_signal(const struct watched_processes *processes, int number)
{
    ARRAY_EACH(process, processes->all)
        if (!process_has_gone(process->status))
            kill(process->id, number);
}

void processes_remove_leftovers(const struct watched_processes *processes)
{
    int64_t deadline = clock_now_ns() + SECOND;
    ARRAY_EACH(process, processes->all) {
        if (process_has_gone(process->status) && process->status != PROCESS_TERMINATED)
            continue;
        while (!proc_is_gone(process->id) && clock_now_ns() < deadline)
            clock_sleep(MILLISECOND);
        provider_remove_leftovers(process->id);
    }
}
