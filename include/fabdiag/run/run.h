/* run.h - running cases on a job, which only its coordinator does. */
#ifndef FABDIAG_RUN_RUN_H
#define FABDIAG_RUN_RUN_H

#include "fabdiag/results/event.h"
#include "fabdiag/run/job.h"
#include "fabdiag/scenario/known.h"
#include "fabdiag/scenario/selection.h"

struct run_request {
    const struct selection *selection;
    const struct known_list *known;
    const json_t *providers; /* from job_choose_providers */
    const char *domain;      /* or NULL */
    const json_t *overrides;
    uint32_t local_ranks; /* 0 for what each scenario needs */
    uint32_t repeats;     /* of each case; 0 is once */
    const json_t *only;   /* by requested provider, a set of the ids to run; NULL for all */
    bool strict;
    bool fails_fast;
    bool starts_held;
    bool is_unlisted;      /* `top` cannot attach, as to one of several runs of a job */
    bool lists_all_groups; /* in a result, however many there are */
    bool scatters;         /* each case runs on just one of its groups, and they take turns */
    bool records;          /* samples are wanted even without a viewer */
    const char *command_line;
    const char *rerun_command; /* up to the options that select a case; may be NULL */
};

enum run_end {
    RUN_FINISHED, /* with or without failures: the events tell */
    RUN_INTERRUPTED,
    RUN_BAD_SCENARIO,
    RUN_BROKEN,
};

struct coordinator;

/* Waits for the tasks, and queues the selection's cases on each provider. NULL if the run cannot
 * start. The request, the sink and `error` must last until run_close. */
struct coordinator *run_open(struct job *job, const struct run_request *request,
                             struct event_sink sink, struct error *error);
/* The answers to INQUIRY_PROFILE; borrowed. */
const json_t *run_profiles(const struct coordinator *self);
/* Queues a further case on the first provider, and returns its number. Takes over the groups, each
 * with its "ranks", the "tasks" of its processes and, optionally, the "domains" of its ranks. NULL
 * leaves them to the placement. */
int64_t run_add(struct coordinator *self, const struct selected_case *selected, json_t *groups);
/* Drops most of what is kept of a case that has ended, which can then not be run again from a view.
 * False if it has been, and so its selected_case must last until run_close. */
bool run_forget(struct coordinator *self, int64_t case_number);
/* Stops the run as broken, unless it has been stopped already. */
void run_abort(struct coordinator *self, const struct error *error);
/* Runs what is queued. False if the run has been stopped. */
bool run_drain(struct coordinator *self);
/* Takes over the data. */
void run_emit(struct coordinator *self, enum event_kind kind, int64_t case_number, json_t *data);
/* Drains, and then stays for as long as the run's own view does. Unless it finishes, the error says
 * why not; the results so far have been sent all the same. */
enum run_end run_close(struct coordinator *self);

#endif
