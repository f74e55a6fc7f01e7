/* stack_reader.h - the stacks of one task's processes: for a report, of a crash, and for viewers.
 */
#ifndef FABDIAG_WATCH_AGENT_STACK_READER_H
#define FABDIAG_WATCH_AGENT_STACK_READER_H

#include "fabdiag/stacks/finder.h"
#include "fabdiag/unwind/sampling.h"
#include "processes.h"

/* The last that were read of a process. */
struct kept_stacks {
    json_t *stacks;
    int64_t read_ns;
    int64_t progress;          /* the process's, before they were read for a report; or -1 */
    int64_t progress_at_start; /* the same for those that are being read */
    json_t *crash;
    int64_t crashed_ns;
};

/* A zeroed one is idle. */
struct stack_reader {
    struct sampling *for_report;
    struct sampling *for_crash;
    struct sampling *for_view;
    struct found_processes pageless; /* read for the report where no process has a page */
    ARRAY(struct kept_stacks) kept;  /* in the order of the watched processes */
};

/* Reads all processes, for a report. */
void stack_reader_start(struct stack_reader *reader, const struct watched_processes *processes,
                        pid_t program, int64_t limit_ns);
bool stack_reader_is_ready(struct stack_reader *reader);
void stack_reader_cancel(struct stack_reader *reader);
/* These add to an answer for the hub: what stack_reader_start has read, once that is ready; and
 * the stacks of crashes, with those earlier ones that still hold. */
void stack_reader_add_fresh(struct stack_reader *reader, const struct watched_processes *processes,
                            json_t *answer);
void stack_reader_add_kept(struct stack_reader *reader, const struct watched_processes *processes,
                           json_t *answer);
/* Adds a stack to the rows of a sample, and reads those of the ranks in `focus` anew. */
void stack_reader_add_to_sample(struct stack_reader *reader,
                                const struct watched_processes *processes, const json_t *focus,
                                json_t *sample);

void stack_reader_watch(struct stack_reader *reader, struct poller *poller);
/* Serves threads that have crashed, and takes what has been read. */
void stack_reader_advance(struct stack_reader *reader, const struct watched_processes *processes);
void stack_reader_clear(struct stack_reader *reader);

#endif
