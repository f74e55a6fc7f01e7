/* doctor.h - checking the nodes of a job, and drawing one conclusion from all that was tried. */
#ifndef FABDIAG_DOCTOR_DOCTOR_H
#define FABDIAG_DOCTOR_DOCTOR_H

#include "fabdiag/run/job.h"

/* The report; see fabdiag-doctor(1). `providers` and `domain` are as for job_choose_providers.
 * NULL if the job has ended. */
json_t *doctor_examine(struct job *job, const char *providers, const char *domain,
                       struct error *error);

/* The stages of a triage, each as its own command reports it; NULL for one that has not run. */
struct triage {
    json_t *doctor;
    json_t *links;
    json_t *smoke;
    const char *stopped;   /* why a stage could not run or finish; or NULL */
    const char *lost_host; /* or NULL */
};

/* The hosts that the stages so far give reason to exclude. The caller owns the array. */
json_t *triage_hosts_to_exclude(const struct triage *triage);
/* The report; see fabdiag-triage(1). */
json_t *triage_conclude(const struct triage *triage);

#endif
