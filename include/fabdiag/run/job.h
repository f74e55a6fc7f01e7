/* job.h - one task's agent, and through it the whole job.
 * Every task joins. Task 0 then runs cases and leaves, while the others serve until it has. */
#ifndef FABDIAG_RUN_JOB_H
#define FABDIAG_RUN_JOB_H

#include "fabdiag/params/job_options.h"

struct job;

/* From here until job_leave, SIGINT, SIGTERM and SIGHUP end the job in good order. After a failure
 * the error is empty if another task reports it; job_leave must still be called. */
bool job_join(struct job **joined, const struct job_options *options, struct error *error);
/* Ends the other tasks and every worker, and lets the viewers go. */
void job_dismiss(struct job *job);
/* Calls job_dismiss, unless that has been done. If some task would never end by itself, it has the
 * launcher kill them all, so everything must have been written by now. Accepts NULL. */
void job_leave(struct job *job);

uint32_t job_task_count(const struct job *job);
bool job_is_coordinator(const struct job *job);
/* For the other tasks: returns when the coordinator has left or is lost. */
void job_serve(struct job *job);

/* The signal that has ended the job, or 0. */
int job_signal(const struct job *job);
/* "local", "pmi2" or "pmix" */
const char *job_bootstrap_name(const struct job *job);
/* Sentences on how the job found its tasks. */
const json_t *job_bootstrap_reasons(const struct job *job);

/* Whether standard output is a terminal only as far as the launcher, and may end up in a file. */
bool job_has_false_terminal(const struct job *job);
/* The start of a command line that launches a job like this one, "" if none is needed or known.
 * The caller frees it. */
char *job_launch_command(const struct job *job);

/* Whether this is one task in an allocation, for want of a launcher. */
bool job_lacks_launcher(const struct job *job);

/* Waits until every task has joined, or names those that have not. Then returns the job's nodes,
 * each with its "host", its first "task" and the "differences" among its tasks; borrowed. */
const json_t *job_nodes(struct job *job, struct error *error);
/* After job_nodes. */
const char *job_host_of(const struct job *job, uint32_t task);
/* From now on, cases are placed on the other hosts, if there are any. */
void job_avoid_hosts(struct job *job, json_t *hosts);
/* The host of the task whose loss has ended the job, or NULL. */
const char *job_lost_host(const struct job *job);

enum inquiry {
    /* Its "libfabric" or an "error" and whether it "timed_out", its FI_* "settings", the room in
     * "shared_memory", and "domains": by provider and name, whether each is the loopback. */
    INQUIRY_PROFILE,
    /* Every NIC, up or not, with the counters that have risen since this was first asked. */
    INQUIRY_NIC_ERRORS,
    /* Its profile, and what the job's describe_node adds. */
    INQUIRY_FACTS,
    /* Its "cpus", as the kernel lists them. This one is put to every task. */
    INQUIRY_BINDING,
};

/* After job_nodes: the answer of each, or of each task, in their order. NULL if the job has ended.
 */
json_t *job_inquire(struct job *job, enum inquiry question, struct error *error);

/* What libfabric offers on this node; borrowed. Waits until it has been loaded. */
const json_t *job_inventory(struct job *job, struct error *error);

/* The inventory's entry for each provider that `names` asks for: a comma-separated list, "all", or
 * NULL for libfabric's first choice. Each gains "requested". `domain` may be NULL. */
json_t *job_choose_providers(const struct job *job, const json_t *inventory, const char *names,
                             const char *domain, struct error *error);

#endif
