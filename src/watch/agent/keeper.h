/* keeper.h - what passes between the keeper, which is the program's parent, and the agent. */
#ifndef FABDIAG_WATCH_AGENT_KEEPER_H
#define FABDIAG_WATCH_AGENT_KEEPER_H

#include "fabdiag/watch/agent/watch.h"

#include "fabdiag/util/clock.h"
#include <sys/types.h>

/* Between asking the program to end and killing it. */
#define GRACE_NS (3 * SECOND)

enum memo_kind {
    MEMO_SIGNAL,  /* the keeper has got this one. The answer is whether the agent has too. */
    MEMO_ENDED,   /* the program has, with this wait status. The agent then ends too. */
    MEMO_END_JOB, /* from the agent */
};

struct memo {
    enum memo_kind kind;
    int value;
};

struct agent_sockets {
    int keeper;
    int pages;
    int signals; /* all that can be caught */
};

/* The life of the agent. */
void lookout_run(const struct watch_request *request, struct agent_sockets sockets, pid_t program);

#endif
