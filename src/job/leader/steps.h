/* steps.h - what each step does. The table that maps steps to these is in interpreter.c. */
#ifndef FABDIAG_JOB_LEADER_STEPS_H
#define FABDIAG_JOB_LEADER_STEPS_H

#include "strand.h"

typedef bool performer(struct strand *strand, const struct action *action);

/* course.c: a case from set-up to closing. */
void course_run(struct strand *strand);

/* interpreter.c */
bool interpret(struct strand *strand, const struct step_list *steps);
struct scope interpreter_scope(struct strand *strand);
/* One of the ids in `for`. */
const char *interpreter_listed_id(struct strand *strand, const struct action *action, size_t index);
/* Refuses the scenario if the step is illegal in the rank's present state. */
bool interpreter_check_state(struct strand *strand, const struct action *action, int rank);
/* The step's `within`, or the default; scaled. */
int64_t interpreter_patience_ns(const struct strand *strand, const struct action *action);

/* post.c */
performer perform_post, perform_cancel;

/* wait_step.c */
performer perform_wait;

/* memory.c */
performer perform_alloc, perform_free, perform_remap, perform_register, perform_deregister;

/* tuning.c */
performer perform_tune, perform_flush;
/* The values of the scenario's `tune` that a domain gets as it opens. */
struct domain_settings tuning_for_opening(const struct trial *trial);
/* Sets the others, at the end of set-up. */
bool tuning_finish(struct strand *strand);

/* pinning.c */
/* At the end of set-up: gives each process of a local case that measures a CPU of its own. */
bool pinning_apply(struct strand *strand);
/* Between the CPUs of two ranks; 0 unless they have been pinned to different ones. */
double pinning_crossing_ns(const struct trial *trial, int one_rank, int other_rank);
/* Marks the case if these results of traffic show that its ranks were short of CPUs. */
void pinning_note_wait(struct trial *trial, const json_t *results);

/* ranks.c */
performer perform_pause, perform_freeze, perform_kill, perform_close, perform_restart,
    perform_reopen, perform_fork, perform_sample;
/* Returns the command that makes it so. */
struct command ranks_set_paused(struct trial *trial, int rank, struct pause_command paused);
/* These act on every rank of the process. */
bool ranks_set_frozen(struct strand *strand, int rank, bool frozen);
bool ranks_kill(struct strand *strand, int victim);
bool ranks_restart(struct strand *strand, int victim, enum address_choice address);
/* Thaws and resumes every rank that is alive. */
bool ranks_resume_all(struct strand *strand);
void ranks_take_reopening(struct trial *trial, int rank, const struct fabric_address *address);

/* traffic.c */
performer perform_traffic, perform_pattern;

/* cuts.c */
performer perform_link;
/* Mends what the steps have left cut. */
bool cuts_mend_all(struct strand *strand);

/* threshold.c */
performer perform_threshold;

#endif
