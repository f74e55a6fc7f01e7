/* outcome.h - the ways in which a case gets its finding from outside its steps. */
#ifndef FABDIAG_INTERPRET_OUTCOME_H
#define FABDIAG_INTERPRET_OUTCOME_H

#include "case_run.h"

/* Passes the case, or skips it if a `vary` has seen only one outcome. */
void outcome_pass(struct case_run *run);
/* A rank cannot do something. `status` is 0 unless it is the provider that has refused. */
void outcome_take_unsupported(struct case_run *run, int rank, int status, bool is_node_broken,
                              const char *reason);
/* An agent's report of a crash, a hang or a worker that cannot start. Takes it over. */
void outcome_take_fault(struct case_run *run, json_t *fault);

#endif
