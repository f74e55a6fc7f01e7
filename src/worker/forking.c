#include "forking.h"

#include "crash.h"
#include "endpoint/endpoint.h"
#include "fabdiag/providers/providers.h"
#include "fabdiag/util/clock.h"
#include "memory/buffer.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void write_to_buffers(const struct process *process)
{
    ARRAY_EACH(entry, process->buffers) {
        /* A shared mapping would carry the child's bytes to the parent, as it should. */
        if (*entry && (*entry)->memory.request.kind != MEMORY_MEMFD)
            memset((*entry)->memory.data, 0x5a, (*entry)->memory.request.size);
    }
}

static bool open_own_endpoint(const struct rank *parent)
{
    struct page *page =
        mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return false;
    struct process process = {0};
    struct rank rank = {.process = &process,
                        .page = page,
                        .recorder = page->threads,
                        .settings = parent->settings,
                        .endpoint_type = parent->endpoint_type,
                        .completion = parent->completion};
    rank.settings.address.size = 0;
    struct trouble trouble = {0};
    return endpoint_open(&rank, &trouble) && endpoint_close(&rank, &trouble) &&
           endpoint_close_domain(&rank, &trouble);
}

/* It leaves through _exit, as POSIX asks of a child that has not called exec. */
static _Noreturn void act_as_child(struct rank *rank, enum child_behaviour behaviour)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(rank->process->channel->descriptor);
    crash_stop_reporting();
    if (behaviour == CHILD_WRITE)
        write_to_buffers(rank->process);
    if (behaviour == CHILD_LINGER)
        for (;;)
            pause();
    _exit(behaviour == CHILD_OPEN && !open_own_endpoint(rank) ? EXIT_FAILURE : EXIT_SUCCESS);
}

static struct answer await_fate(pid_t child, int64_t patience_ns)
{
    struct answer answer = {.status = FI_EOTHER, .text = "hang"};
    int status = 0;
    for (int64_t deadline = clock_now_ns() + patience_ns;
         waitpid(child, &status, WNOHANG) != child;) {
        if (clock_now_ns() > deadline) {
            kill(child, SIGKILL);
            waitpid(child, NULL, 0);
            provider_remove_leftovers(child);
            return answer;
        }
        clock_sleep(MILLISECOND);
    }
    provider_remove_leftovers(child);
    answer.status = status ? FI_EOTHER : 0;
    TEXT_SET(answer.text, WIFSIGNALED(status) ? text_signal(WTERMSIG(status)).text
                          : status            ? "error"
                                              : "ok");
    return answer;
}

void forking_run(struct rank *rank, const struct command *command)
{
    page_set_call(rank->recorder, CALL_fork);
    pid_t child = fork();
    if (child == 0)
        act_as_child(rank, command->fork.child);
    page_set_call(rank->recorder, CALL_NONE);

    struct answer answer = {.text = "ok"};
    if (child < 0) {
        answer = (struct answer){.unsupported = true, .is_node_broken = true};
        TEXT_SET(answer.text, phrase("cannot fork: %s", strerror(errno)).text);
    } else if (command->fork.child != CHILD_LINGER) {
        answer = await_fate(child, command->fork.patience_ns);
    }
    report_answer(rank, command->ticket, answer, NULL);
}
