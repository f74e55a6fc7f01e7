/* watch.h - running somebody's program with fabdiag-watch.so preloaded, and explaining its stalls.
 */
#ifndef FABDIAG_WATCH_AGENT_WATCH_H
#define FABDIAG_WATCH_AGENT_WATCH_H

#include "fabdiag/params/params.h"
#include "fabdiag/results/event.h"

struct watch_request {
    const struct params *params;
    const char *const *command; /* ends with NULL */
    const char *command_line;
    int64_t stall_ns;
    bool exits_on_stall;
    bool exits_on_lost_node;
    bool records;
    bool has_failed_to_start; /* set by watch_run, which has then said why */
    /* These are called in the agent, which is another process. */
    struct event_sink events;
    void (*report)(void *context, const json_t *report, bool prints); /* see fabdiag-watch(1) */
    void (*finish)(void *context);
    void (*warn)(const char *text);
};

/* The report of a job of which nothing has been seen. The caller owns it. */
json_t *watch_empty_report(void);

/* Returns the program's exit code, or dies of the signal that the program died of. */
int watch_run(const struct watch_request *request);

#endif
