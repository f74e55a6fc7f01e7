#include "profiling.h"

#include "fabdiag/util/clock.h"
#include "thread_status.h"

#include <linux/perf_event.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PERIOD_NS (50 * MICROSECOND)
#define MOST_CPU_NS (5 * MILLISECOND)
#define TIMEOUT_NS SECOND

enum {
    RING_BYTES = 64 * 1024,
    STACK_BYTES = 60 * 1024, /* so that a sample fits */
};

/* Only root may have samples from moments in the kernel. */
static int open_timer(pid_t thread)
{
    struct perf_event_attr timer = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof timer,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = PERIOD_NS,
                                    .sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
                                    .sample_regs_user = machine_profiled_registers(),
                                    .sample_stack_user = STACK_BYTES,
                                    .wakeup_events = 1,
                                    .disabled = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &timer, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static void await_sample(int timer, const struct snapshot *snapshot)
{
    int64_t deadline = clock_now_ns() + TIMEOUT_NS;
    int64_t cpu_ns = 0;
    while (poll(&(struct pollfd){timer, POLLIN, 0}, 1, 1) == 0 && clock_now_ns() < deadline &&
           read(timer, &cpu_ns, sizeof cpu_ns) > 0 && cpu_ns < MOST_CPU_NS &&
           thread_status_read(snapshot->process, snapshot->thread).state == 'R')
        continue;
}

/* The words are the ABI, the registers, the room for the stack, the stack, and its real size. */
static bool copy_sample(const uint64_t *words, struct snapshot *snapshot)
{
    if (words[0] != PERF_SAMPLE_REGS_ABI_64)
        return false;
    const uint64_t *room = words + 1 + __builtin_popcountll(machine_profiled_registers());
    snapshot->registers = machine_registers_from_profile(words + 1);
    snapshot->stack_start = snapshot->registers.sp;
    snapshot->stack_size = *room ? room[1 + *room / sizeof *room] : 0;
    memcpy(snapshot->stack, room + 1, snapshot->stack_size);
    snapshot_read_python(snapshot);
    return true;
}

/* Nothing is taken out of the ring, so it never wraps. */
static bool find_sample(const struct perf_event_mmap_page *ring, struct snapshot *snapshot)
{
    uint64_t end = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t at = 0; at < end;) {
        const struct perf_event_header *record =
            (const void *)((const char *)ring + ring->data_offset + at);
        if (record->type == PERF_RECORD_SAMPLE)
            return copy_sample((const void *)(record + 1), snapshot);
        at += record->size;
    }
    return false;
}

enum profiling_result profiling_take_snapshot(struct snapshot *snapshot)
{
    int timer = open_timer(snapshot->thread);
    if (timer < 0)
        return PROFILING_REFUSED;
    enum profiling_result result = PROFILING_REFUSED;
    size_t size = (size_t)sysconf(_SC_PAGESIZE) + RING_BYTES;
    void *ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, timer, 0);
    if (ring != MAP_FAILED && ioctl(timer, PERF_EVENT_IOC_REFRESH, 1) == 0) {
        await_sample(timer, snapshot);
        result = find_sample(ring, snapshot) ? PROFILING_TAKEN : PROFILING_MISSED;
    }
    if (ring != MAP_FAILED)
        munmap(ring, size);
    close(timer);
    return result;
}
