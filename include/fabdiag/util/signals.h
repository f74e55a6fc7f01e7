/* signals.h - the signals that ask a program to end, as something to poll for. */
#ifndef FABDIAG_UTIL_SIGNALS_H
#define FABDIAG_UTIL_SIGNALS_H

/* Blocks SIGINT, SIGTERM and, unless they are ignored, SIGHUP, SIGQUIT, SIGUSR1 and SIGUSR2; and
 * ignores SIGPIPE. Returns a descriptor that is readable while one of them is pending. */
int signals_take_over(void);
/* The next pending signal, or 0. */
int signals_read(int descriptor);

#endif
