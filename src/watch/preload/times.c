#include "times.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Time off the CPU is explained once there is this much, since that takes a file. */
#define OFF_CPU_TO_EXPLAIN_NS MILLISECOND
#define LONG_SLEEP_NS (500 * MILLISECOND)

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

/* How long the thread has waited for a CPU, or -1. Raw calls cannot cancel the thread, and no
 * tracer of the program's I/O sees them. */
static int64_t read_queued_ns(void)
{
    char text[80] = "";
    int cause = errno;
    long file = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        syscall(SYS_read, file, text, sizeof text - 1);
        syscall(SYS_close, file);
    }
    const char *second = strchr(text, ' ');
    int64_t queued_ns = second ? strtoll(second, NULL, 10) : -1;
    errno = cause;
    return queued_ns;
}

void times_start(struct thread *thread)
{
    thread->stopwatch = (struct stopwatch){.marked_ticks = times_ticks(),
                                           .settled_ticks = times_ticks(),
                                           .queued_ns = read_queued_ns(),
                                           .cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID)};
    thread->own->times.settled_ns = read_clock(CLOCK_MONOTONIC);
}

/* The share of the recent time off the CPU in which the thread did not want one. */
static double share_asleep(struct stopwatch *stopwatch)
{
    int64_t before_ns = stopwatch->queued_ns;
    stopwatch->queued_ns = read_queued_ns();
    if (before_ns < 0 || stopwatch->queued_ns <= 0)
        return 0;
    return LARGER(1 - (double)(stopwatch->queued_ns - before_ns) / (double)stopwatch->off_cpu_ns,
                  0);
}

/* Returns how long the thread has slept at work, as far as that is known by now. */
static int64_t explain_off_cpu(struct stopwatch *stopwatch, int64_t off_cpu_ns, bool is_at_work)
{
    stopwatch->off_cpu_ns += off_cpu_ns;
    stopwatch->off_cpu_at_work_ns += is_at_work ? off_cpu_ns : 0;
    if (stopwatch->off_cpu_ns < OFF_CPU_TO_EXPLAIN_NS)
        return 0;
    int64_t slept_ns = (int64_t)(share_asleep(stopwatch) * (double)stopwatch->off_cpu_at_work_ns);
    stopwatch->off_cpu_ns = stopwatch->off_cpu_at_work_ns = 0;
    return slept_ns;
}

static struct mpi_row row_of(const struct watched_mpi_call *call)
{
#define AS_ROW(name, arguments, ...) [MPI_FUNCTION_##name] = {.role = __VA_ARGS__},
    static const struct mpi_row rows[] = {MPI_FUNCTIONS(AS_ROW)};
    return rows[call->function % MPI_FUNCTION_COUNT];
}

/* The rank that its MPI call or request names; or else the peer whose operation has ended the wait.
 */
static int32_t awaited_key(const struct thread *thread, struct mpi_row row)
{
    const struct watched_mpi_call *call = &thread->own->mpi;
    int32_t rank = row.source ? call->source : row.destination ? call->destination : NONE;
    if (row.communicator && rank >= 0 && rank < INT32_MAX &&
        watch_page_is_world(thread->watched, call->communicator))
        return rank + 1;
    if (row.request && thread->request_key)
        return thread->request_key;
    /* Which partner of a collective comes last says nothing of who has held it up. */
    return row.role == MPI_ROLE_COLLECTIVE ? 0 : -LARGER(thread->stopwatch.last_peer, 0);
}

static void add_awaited(struct watched_times *times, int32_t key, int64_t time_ns)
{
    for (uint32_t probe = 0; key && time_ns && probe < WATCH_AWAITED; probe++) {
        struct watched_wait *entry = &times->awaited[((uint32_t)key + probe) % WATCH_AWAITED];
        if (!entry->key || entry->key == key) {
            *entry = (struct watched_wait){key, entry->time_ns + time_ns};
            return;
        }
    }
}

static void count_wait(struct thread *thread, int64_t time_ns)
{
    struct stopwatch *stopwatch = &thread->stopwatch;
    struct watched_times *times = &thread->own->times;
    struct mpi_row row = row_of(&thread->own->mpi);
    int32_t key = awaited_key(thread, row);
    page_add(&times->waited_ns, time_ns);
    page_add(&times->waits, time_ns && !stopwatch->unassigned_ns);
    stopwatch->unassigned_ns += time_ns;
    stopwatch->last_peer = 0;
    if (!key && time_ns && (row.role == MPI_ROLE_POLL || !thread->own->mpi.function))
        return;
    add_awaited(times, key, stopwatch->unassigned_ns);
    stopwatch->unassigned_ns = 0;
}

static void count_work(struct watched_times *times, int64_t computed_ns, int64_t slept_ns)
{
    bool is_long_sleep = slept_ns > LONG_SLEEP_NS;
    uint64_t work_ns = computed_ns + (is_long_sleep ? 0 : slept_ns);
    page_add(&times->computed_ns, computed_ns);
    page_add(&times->slept_ns, slept_ns);
    page_add(&times->long_sleeps, is_long_sleep);
    page_add(&times->long_slept_ns, is_long_sleep ? slept_ns : 0);
    if (work_ns > times->longest_work_ns)
        times->longest_work_ns = work_ns;
}

void times_settle(struct thread *thread, enum stretch stretch)
{
    struct stopwatch *stopwatch = &thread->stopwatch;
    struct watched_times *times = &thread->own->times;
    if (!stopwatch->settled_ticks) {
        times_start(thread);
        return;
    }
    /* In this order, since reading the first may cost the thread its CPU. */
    int64_t cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - stopwatch->cpu_ns;
    int64_t elapsed_ns = read_clock(CLOCK_MONOTONIC) - times->settled_ns;
    int64_t computed_ns = stretch == STRETCH_WAIT ? 0 : SMALLER(LARGER(cpu_ns, 0), elapsed_ns);
    int64_t slept_ns =
        explain_off_cpu(stopwatch, LARGER(elapsed_ns - cpu_ns, 0), stretch == STRETCH_WORK);
    count_wait(thread, stretch == STRETCH_WORK ? 0 : elapsed_ns - computed_ns);
    count_work(times, computed_ns, slept_ns);
    page_add(&times->elapsed_ns, elapsed_ns);
    times->settled_ns += elapsed_ns;
    stopwatch->cpu_ns += cpu_ns;
    stopwatch->marked_ticks = stopwatch->settled_ticks = times_ticks();
}
