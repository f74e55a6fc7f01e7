#include "fabdiag/util/signals.h"

#include "fabdiag/util/memory.h"

#include <signal.h>
#include <stddef.h>
#include <sys/signalfd.h>
#include <unistd.h>

int signals_take_over(void)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    /* A launcher passes these on to all tasks at once, so that none would be left to clean up. One
     * that is ignored, as under nohup, stays so. */
    static const int others[] = {SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        struct sigaction action;
        if (sigaction(others[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&endings, others[i]);
    }
    sigprocmask(SIG_BLOCK, &endings, NULL);
    signal(SIGPIPE, SIG_IGN);
    return signalfd(-1, &endings, SFD_CLOEXEC | SFD_NONBLOCK);
}

int signals_read(int descriptor)
{
    struct signalfd_siginfo info;
    return read(descriptor, &info, sizeof info) == sizeof info ? (int)info.ssi_signo : 0;
}
