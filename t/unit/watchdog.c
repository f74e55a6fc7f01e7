/* The watchdog counts the time that a call has had, and not the time that it lacked a CPU. */
#include "../../src/supervise/watchdog.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/proc.h"
#include "tap.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* Ticks are made up, so that no thread gets a noticeable share of one, however the test is run. */
#define TICK_NS (3600 * SECOND)

struct subject {
    struct page page;
    struct watchdog watchdog;
    struct params params;
    pid_t process;
};

static void watch(struct subject *subject, pid_t process)
{
    subject->params.values[PARAM_DEADLINE_RATE].number = 1;
    subject->process = process;
    page_set_call(&subject->page.threads[0], CALL_fi_cq_read);
}

static bool is_stuck(struct subject *subject, int64_t interval_ns, int64_t limit_ns)
{
    struct stuck_call stuck;
    return watchdog_check(&subject->watchdog, &subject->page, subject->process, interval_ns,
                          limit_ns, &subject->params, &stuck);
}

/* After the tick that first sees the call, and under a limit of two and a half. */
static uint64_t ticks_until_stuck(pid_t process)
{
    struct subject subject = {0};
    watch(&subject, process);
    uint64_t ticks = 0;
    while (ticks < 1000 && !is_stuck(&subject, TICK_NS, 5 * TICK_NS / 2))
        ticks++;
    return ticks;
}

static void test_spinning(void)
{
    struct subject subject = {0};
    watch(&subject, getpid());
    is_stuck(&subject, 1, 0);
    for (int64_t start = proc_thread_use(getpid(), getpid()).cpu_ns;
         proc_thread_use(getpid(), getpid()).cpu_ns < start + 30 * MILLISECOND;)
        continue;
    tap_ok(is_stuck(&subject, 1, 20 * MILLISECOND), "a call that spins is charged its CPU time");
}

static void test_sleeping(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(pause());
    while (proc_state(child) != 'S')
        clock_sleep(MILLISECOND);
    tap_number(ticks_until_stuck(child), 3, "a call that sleeps is charged all the time");
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

int main(void)
{
    /* This thread is runnable whenever it looks at itself, and the kernel shows no such wait. */
    tap_number(ticks_until_stuck(getpid()), 5 * LEAST_SHARE_OF_TIME / 2 + 1,
               "a call that wants a CPU and gets none is charged only the least share");
    test_spinning();
    test_sleeping();
    return tap_done();
}
