/* The handler waits for the agent, puts the earlier handler back and has the signal come again. So
 * the program dies as it would have, and a runtime that recovers from faults is delayed once. */
#include "crash.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    WAIT_STEP_MS = 10,
    SIGNAL_STACK_BYTES = 256 * 1024,
};

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): a handler gets no context
static struct {
    struct watch_page *watched;
    pid_t process; /* whose page the agent reads, which a forked child's is not */
    atomic_flag has_handlers;
    struct sigaction earlier[NSIG];
} crash = {.has_handlers = ATOMIC_FLAG_INIT};
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

static void await_agent(void)
{
    int32_t none = 0;
    atomic_compare_exchange_strong(&crash.watched->crashed_thread, &none,
                                   (int32_t)syscall(SYS_gettid));
    for (int waited = 0; !crash.watched->is_crash_read && waited < WATCH_CRASH_MS;
         waited += WAIT_STEP_MS)
        poll(NULL, 0, WAIT_STEP_MS);
    crash.watched->is_crash_read = true;
}

static void take_signal(int number, siginfo_t *details, void *context)
{
    int cause = errno;
    const struct sigaction *earlier = &crash.earlier[number];
    struct sigaction current;
    if (crash.process == getpid())
        await_agent();
    sigaction(number, NULL, &current);
    /* A later handler that calls this one must stay in place. */
    if (current.sa_sigaction != take_signal && earlier->sa_handler != SIG_DFL) {
        if (earlier->sa_flags & SA_SIGINFO)
            earlier->sa_sigaction(number, details, context);
        else
            earlier->sa_handler(number);
    } else {
        sigaction(number, earlier, NULL);
        /* A fault comes again by itself. */
        if (!details || details->si_code <= 0)
            raise(number);
    }
    errno = cause;
}

/* Without one, no handler can run once the stack has overflowed. */
static void provide_signal_stack(void)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return;
    void *memory =
        mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_BYTES}, NULL);
}

void crash_catch_signals(struct watch_page *watched)
{
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    crash.watched = watched;
    crash.process = getpid();
    if (atomic_flag_test_and_set(&crash.has_handlers))
        return;
    int cause = errno;
    provide_signal_stack();
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction *earlier = &crash.earlier[fatal[i]];
        if (sigaction(fatal[i], NULL, earlier) == 0 && earlier->sa_handler != SIG_IGN)
            sigaction(fatal[i],
                      &(struct sigaction){.sa_sigaction = take_signal,
                                          .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART},
                      NULL);
    }
    errno = cause;
}
