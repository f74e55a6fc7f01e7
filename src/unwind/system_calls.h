/* system_calls.h - the system calls in which a thread may sleep. */
#ifndef FABDIAG_UNWIND_SYSTEM_CALLS_H
#define FABDIAG_UNWIND_SYSTEM_CALLS_H

#include "fabdiag/util/text.h"

#include <sys/types.h>

struct system_call {
    long number; /* negative outside any */
    uint64_t arguments[6];
};

struct phrase system_call_name(long number); /* "" outside any */
/* The path, pipe or socket that it works on, or "". */
struct phrase system_call_file(pid_t process, const struct system_call *call);
/* Whether the program cannot tell that a thread was stopped in it. A write, for one, would return
 * with a part of its data unwritten. */
bool system_call_survives_stop(long number);
/* Whether a thread that makes it again and again is waiting. */
bool system_call_polls(long number);
/* The same by the name of the C library's function, such as __GI___poll. */
bool system_call_wrapper_polls(const char *function);

#endif
