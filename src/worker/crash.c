#include "crash.h"

#include "fabdiag/protocol/fork_server.h"
#include "fabdiag/util/memory.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum {
    MAX_FRAMES = 48,
    HANDLER_STACK_BYTES = 128 * 1024,
};

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};

/* A signal handler gets no argument of ours. It is set once, before the handlers are. */
static volatile sig_atomic_t backtrace_descriptor = -1;

void crash_prepare(void)
{
    void *frame = NULL;
    backtrace(&frame, 1);
}

static void write_backtrace(int signal_number)
{
    int saved_errno = errno;
    void *frames[MAX_FRAMES];
    backtrace_symbols_fd(frames, backtrace(frames, MAX_FRAMES), backtrace_descriptor);
    ssize_t written __attribute__((unused)) = write(backtrace_descriptor, "\n", 1);
    /* The default action is back in place, and takes the signal when this handler returns. */
    if (signal_number != BACKTRACE_SIGNAL)
        raise(signal_number);
    errno = saved_errno;
}

static void handle_fatal_signals(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, NULL);
}

void crash_start_reporting(int descriptor)
{
    backtrace_descriptor = descriptor;
    stack_t stack = {.ss_sp = allocate(HANDLER_STACK_BYTES, 1), .ss_size = HANDLER_STACK_BYTES};
    sigaltstack(&stack, NULL);
    handle_fatal_signals(write_backtrace);
    struct sigaction action = {.sa_handler = write_backtrace, .sa_flags = SA_RESTART};
    sigaction(BACKTRACE_SIGNAL, &action, NULL);
}

void crash_stop_reporting(void)
{
    handle_fatal_signals(SIG_DFL);
}
