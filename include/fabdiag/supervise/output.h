/* output.h - what a worker writes to a pipe: its log, or a backtrace. Only the end is kept. */
#ifndef FABDIAG_SUPERVISE_OUTPUT_H
#define FABDIAG_SUPERVISE_OUTPUT_H

#include "fabdiag/util/json.h"
#include "fabdiag/util/poller.h"

struct output {
    int descriptor; /* -1 after the end */
    bool ready;
    bool echoes;         /* to standard error, line by line */
    json_t *environment; /* what the process has beyond ours; its secrets are hidden too */
    size_t unechoed;     /* at the end of the text */
    size_t size;
    char text[8192];
};

/* Returns the end to write to, or -1. */
int output_open(struct output *output, bool echoes, json_t *environment);
void output_close(struct output *output);
void output_watch(struct output *output, struct poller *poller);
/* Takes what is there, without blocking. */
void output_read(struct output *output);

/* The last lines that are not empty. */
json_t *output_lines(const struct output *output, size_t most);
/* Its lines as a backtrace, from the frame that was interrupted. */
json_t *output_backtrace(const struct output *output);

#endif
