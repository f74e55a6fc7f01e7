/* PTRACE_SEIZE sends no signal, and the kernel lets go of a thread when its tracer ends. So nothing
 * stays stopped, whenever and however fabdiag dies. */
#include "snapshot.h"

#include "fabdiag/util/clock.h"
#include "remote.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

/* The thread has to get a CPU before it can stop. */
#define STOP_TIMEOUT_NS SECOND
#define STOP_CHECK_NS (50 * MICROSECOND)

void snapshot_read_python(struct snapshot *snapshot)
{
    python_frames_free(&snapshot->python_frames);
    snapshot->python_frames = python_read_frames(snapshot->python, snapshot->thread);
}

static void copy_memory(struct snapshot *snapshot)
{
    snapshot->stack_start = snapshot->registers.sp - RED_ZONE_BYTES;
    snapshot->stack_size = remote_read_some(snapshot->process, snapshot->stack_start,
                                            snapshot->stack, sizeof snapshot->stack);
    snapshot_read_python(snapshot);
}

void snapshot_take_in_place(struct snapshot *snapshot, uint64_t pc, uint64_t sp)
{
    snapshot->registers = machine_few_registers(pc, sp);
    copy_memory(snapshot);
}

/* With WNOWAIT, a signal that the thread was about to take is not lost if the tracer dies. */
static int await_stop(pid_t thread, siginfo_t *stop)
{
    for (int64_t deadline = clock_now_ns() + STOP_TIMEOUT_NS; clock_now_ns() < deadline;) {
        stop->si_pid = 0;
        if (waitid(P_PID, (id_t)thread, stop, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
            return errno;
        if (stop->si_pid)
            return stop->si_code == CLD_TRAPPED ? 0 : ESRCH;
        clock_sleep(STOP_CHECK_NS);
    }
    return ETIMEDOUT;
}

static int stop_and_copy(struct snapshot *snapshot)
{
    pid_t thread = snapshot->thread;
    siginfo_t stop;
    if (ptrace(PTRACE_SEIZE, thread, NULL, NULL) != 0 ||
        ptrace(PTRACE_INTERRUPT, thread, NULL, NULL) != 0)
        return errno;
    int cause = await_stop(thread, &stop);
    if (cause)
        return cause;
    if (machine_read_registers(thread, &snapshot->registers))
        copy_memory(snapshot);
    else
        cause = errno;
    uintptr_t pending_signal = stop.si_status < NSIG ? (uintptr_t)stop.si_status : 0;
    ptrace(PTRACE_DETACH, thread, NULL, (void *)pending_signal);
    return cause;
}

struct tracing {
    struct snapshot *snapshot;
    int cause;
};

static void *trace(void *argument)
{
    struct tracing *tracing = argument;
    tracing->cause = stop_and_copy(tracing->snapshot);
    return NULL;
}

/* The tracer is a thread of its own, since only its end lets go of one that has not stopped. */
int snapshot_take_with_stop(struct snapshot *snapshot)
{
    struct tracing tracing = {snapshot, 0};
    pthread_t tracer;
    int cause = pthread_create(&tracer, NULL, trace, &tracing);
    if (cause)
        return cause;
    pthread_join(tracer, NULL);
    return tracing.cause;
}

bool snapshot_read_word(const struct snapshot *snapshot, uint64_t address, uint64_t *word)
{
    uint64_t offset = address - snapshot->stack_start;
    if (offset >= snapshot->stack_size || snapshot->stack_size - offset < sizeof *word)
        return remote_read(snapshot->process, address, word, sizeof *word);
    memcpy(word, snapshot->stack + offset, sizeof *word);
    return true;
}
