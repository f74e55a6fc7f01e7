/* crash.h - letting the agent read the stack of a thread that has got a fatal signal. */
#ifndef FABDIAG_WATCH_PRELOAD_CRASH_H
#define FABDIAG_WATCH_PRELOAD_CRASH_H

#include "fabdiag/protocol/watch_page.h"

/* For after MPI has started, since Open MPI sets no handler of its own where it finds one. */
void crash_catch_signals(struct watch_page *watched);

#endif
