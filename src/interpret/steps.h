/* steps.h - what each step does. interpreter.c chooses among these. */
#ifndef FABDIAG_INTERPRET_STEPS_H
#define FABDIAG_INTERPRET_STEPS_H

#include "operands.h"

typedef bool performer(struct branch *branch, const struct action *action);

/* step_post.c */
performer perform_post, perform_cancel;

/* step_wait.c */
performer perform_wait;

/* step_memory.c */
performer perform_alloc, perform_free, perform_remap, perform_register, perform_deregister;

/* step_tune.c */
performer perform_tune, perform_flush;

/* step_ranks.c */
performer perform_pause, perform_freeze, perform_kill, perform_close, perform_restart,
    perform_reopen, perform_fork, perform_sample;

/* step_traffic.c */
performer perform_traffic, perform_pattern;

/* step_link.c */
performer perform_link;
/* Mends what the steps have left cut. */
bool cuts_mend_all(struct branch *branch);

/* step_threshold.c */
performer perform_threshold;

#endif
