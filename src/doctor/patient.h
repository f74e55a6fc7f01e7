/* patient.h - all that is known of one node, from which the checks judge it. */
#ifndef FABDIAG_DOCTOR_PATIENT_H
#define FABDIAG_DOCTOR_PATIENT_H

#include "fabdiag/providers/providers.h"
#include "fabdiag/run/job.h"
#include "fabdiag/util/memory.h"

enum trial_kind {
    TRIAL_LOOPBACK,
    TRIAL_CACHE,
    TRIAL_GPU,
    TRIAL_OPENING, /* only of a provider that was not asked for, but has an extension */
    TRIAL_KIND_COUNT,
};

/* A provider on that node. */
struct subject {
    const char *requested;
    json_t *endpoint; /* the checkup's entry; NULL if it is missing */
    struct provider traits;
    bool is_chosen;
    json_t *outcomes[TRIAL_KIND_COUNT]; /* NULL for those that have not run */
};

struct patient {
    const struct job *job;
    size_t node_count;
    const char *host;
    uint32_t task;
    const char *domain;    /* that was asked for, or NULL */
    const json_t *checkup; /* see job/checkup.c */
    const json_t *system;
    const json_t *differences; /* among its tasks */
    json_t *bindings;          /* each of its tasks, with "task" and "cpus" */
    const json_t *nics_in_use; /* on any node, as keys */
    ARRAY(struct subject) subjects;
};

struct clinic {
    ARRAY(struct patient) patients;
    json_t *checkups;
    json_t *nics_in_use;
    json_t *wanted; /* the names of the chosen providers */
};

/* Asks every node, and runs its trials. Call clinic_clear either way. */
bool clinic_admit(struct clinic *clinic, struct job *job, const char *providers, const char *domain,
                  struct error *error);
void clinic_clear(struct clinic *clinic);

/* Goes through the chosen providers that the node has. */
#define EACH_PRESENT(subject, patient)       \
    ARRAY_EACH(subject, (patient)->subjects) \
        if ((subject)->is_chosen && (subject)->endpoint)

/* Whether a domain of that provider, or with NULL of any, stands on the NIC. */
bool patient_offers_nic(const struct patient *patient, const char *provider, const char *nic);
/* An array of the NICs that matter: those of fast fabrics, and those under a chosen provider. The
 * caller owns it. */
json_t *patient_nics(const struct patient *patient);
bool nic_is_fabric(const json_t *nic);
/* "" if it is not set. */
const char *patient_setting(const struct patient *patient, const char *variable);

#endif
