/* crash.h - backtraces, for a fatal signal or when the agent asks a stuck thread for one. */
#ifndef FABDIAG_WORKER_CRASH_H
#define FABDIAG_WORKER_CRASH_H

/* Loads the unwinder, which is not safe to do inside a signal handler. */
void crash_prepare(void);

/* Takes the fatal signals, and from now on writes backtraces to that descriptor. */
void crash_start_reporting(int descriptor);

/* For a forked child, whose death is not the rank's. */
void crash_stop_reporting(void);

#endif
