/* job.h - one task's agent, and through it the whole job.
 * Every task joins. Task 0 then runs cases and leaves, while the others serve until it has. */
#ifndef FABDIAG_JOB_JOB_H
#define FABDIAG_JOB_JOB_H

#include "fabdiag/params/params.h"
#include "fabdiag/protocol/event.h"
#include "fabdiag/scenario/known.h"
#include "fabdiag/scenario/selection.h"

/* Borrowed for the life of the job. */
struct job_options {
    const struct params *params;
    const char *libfabric; /* the path of the libfabric.so.1 to load, or NULL */
    bool echoes_logs;      /* what workers print goes to standard error too */
    bool stays_local;      /* ignore any launcher */
    bool has_own_viewer;   /* at the other end of this socket; a run then lasts until it leaves */
    int viewer_socket;
};

struct job;

/* From here until job_leave, SIGINT, SIGTERM and SIGHUP end the job in good order. */
struct job *job_join(const struct job_options *options, struct error *error);
/* Ends every task's workers. Accepts NULL. */
void job_leave(struct job *job);

uint32_t job_task_count(const struct job *job);
bool job_is_coordinator(const struct job *job);
/* For the other tasks: returns when the coordinator has left or is lost. */
void job_serve(struct job *job);

/* The signal that has ended the job, or 0. */
int job_signal(const struct job *job);
/* Sentences on how the job found its tasks. */
const json_t *job_bootstrap_reasons(const struct job *job);

/* The start of a command line that launches a job like this one, "" if none is needed or known.
 * The caller frees it. */
char *job_launch_command(const struct job *job);

/* What libfabric offers on this node; borrowed. Waits until it has been loaded. */
const json_t *job_inventory(struct job *job, struct error *error);

/* The inventory's entry for each provider that `names` asks for: a comma-separated list, "all", or
 * NULL for libfabric's first choice. Each gains "requested". `domain` may be NULL. */
json_t *job_choose_providers(const struct job *job, const json_t *inventory, const char *names,
                             const char *domain, struct error *error);

struct run_request {
    const struct selection *selection;
    const struct known_list *known;
    const json_t *providers; /* from job_choose_providers */
    const char *domain;      /* or NULL */
    const json_t *overrides;
    uint32_t local_ranks; /* 0 for what each scenario needs */
    bool strict;
    bool fails_fast;
    bool starts_held;
    bool records; /* samples are wanted even without a viewer */
    const char *command_line;
    const char *rerun_command; /* up to the options that select a case */
};

enum run_end {
    RUN_FINISHED, /* with or without failures: the events tell */
    RUN_INTERRUPTED,
    RUN_BAD_SCENARIO,
    RUN_BROKEN,
};

/* Unless it finishes, `error` says why not; the results so far have been sent all the same. */
enum run_end job_run(struct job *job, const struct run_request *request, struct event_sink sink,
                     struct error *error);

#endif
