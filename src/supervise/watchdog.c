#include "watchdog.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/proc.h"

/* The page may hold anything; the case's own timeout is the backstop. */
#define MOST_ALLOWANCE_NS (1000 * 3600 * SECOND)

static int64_t limit_for(const struct page *page, const struct page_thread *thread,
                         int64_t limit_ns, const struct params *params)
{
    int64_t allowance = thread->allowance_ns;
    return limit_ns + SMALLER(LARGER(allowance, 0), MOST_ALLOWANCE_NS) +
           params_transfer_ns(params, page_load(&page->bytes_outstanding));
}

/* A thread that wants a CPU is charged for what it got. Its wait cannot be subtracted instead: the
 * kernel shows none while it lasts, and never the time that a hypervisor takes. */
static int64_t time_to_count(struct watched_thread *watched, pid_t process, pid_t thread,
                             int64_t interval_ns)
{
    struct thread_use use = proc_thread_use(process, thread);
    int64_t cpu_wait = proc_cpu_wait_ns(process, thread);
    int64_t could_run = use.is_runnable ? use.cpu_ns - watched->cpu_ns
                                        : interval_ns - (cpu_wait - watched->cpu_wait_ns);
    watched->cpu_ns = use.cpu_ns;
    watched->cpu_wait_ns = cpu_wait;
    return interval_ns ? LARGER(could_run, interval_ns / LEAST_SHARE_OF_TIME) : 0;
}

bool watchdog_check(struct watchdog *watchdog, const struct page *page, pid_t process,
                    int64_t interval_ns, int64_t limit_ns, const struct params *params,
                    struct stuck_call *stuck)
{
    for (size_t i = 0; i < PAGE_THREADS; i++) {
        const struct page_thread *thread = &page->threads[i];
        struct watched_thread *watched = &watchdog->threads[i];
        pid_t id = i == 0 ? process : thread->thread_id;
        if (id == 0)
            break;
        uint64_t call = page_load(&thread->call);
        if (!page_call_name(call))
            continue;
        int64_t counted = time_to_count(watched, process, id, interval_ns);
        watched->inside_ns = call == watched->call ? watched->inside_ns + counted : 0;
        watched->call = call;
        *stuck = (struct stuck_call){page_call_name(call), id,
                                     limit_for(page, thread, limit_ns, params)};
        /* If the call has ended meanwhile, the allowance that was read may be another call's. */
        if (watched->inside_ns > stuck->limit_ns && atomic_load(&thread->call) == call)
            return true;
    }
    return false;
}
