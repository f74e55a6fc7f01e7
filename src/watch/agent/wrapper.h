/* wrapper.h - what passes between the wrapper, which is the program's parent, and the agent. */
#ifndef FABDIAG_WATCH_AGENT_WRAPPER_H
#define FABDIAG_WATCH_AGENT_WRAPPER_H

#include "fabdiag/watch/agent/watch.h"

#include "fabdiag/util/clock.h"
#include <sys/types.h>

/* Between asking the program to end and killing it. */
#define GRACE_NS (3 * SECOND)

enum wrapper_message_kind {
    WRAPPER_SIGNAL,  /* the wrapper got this signal. The answer is whether the agent did. */
    WRAPPER_ENDED,   /* the program ended with this wait status. The agent then ends. */
    WRAPPER_END_JOB, /* from the agent */
};

struct wrapper_message {
    enum wrapper_message_kind kind;
    int value;
};

struct agent_sockets {
    int wrapper;
    int pages;
    int signals; /* all that can be caught */
};

/* The agent's main loop. */
void watch_agent_run(const struct watch_request *request, struct agent_sockets sockets,
                     pid_t program);

#endif
