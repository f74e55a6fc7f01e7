/* doctor.h - checking the nodes of a job, and drawing one conclusion from all that was tried. */
#ifndef FABDIAG_DOCTOR_DOCTOR_H
#define FABDIAG_DOCTOR_DOCTOR_H

#include "fabdiag/results/triage.h"
#include "fabdiag/run/job.h"

/* For every task's job_options. */
json_t *doctor_describe_node(const struct params *params, const json_t *inventory);

/* `providers` and `domain` are as for job_choose_providers. NULL if the job has ended. */
struct doctor_report *doctor_check(struct job *job, const char *providers, const char *domain,
                                   struct error *error);

/* From the stages so far, which must outlast it. */
struct conclusion triage_conclude(const struct triage *triage);

#endif
