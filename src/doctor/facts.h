/* facts.h - all that is known of one node, from which the checks judge it. */
#ifndef FABDIAG_DOCTOR_FACTS_H
#define FABDIAG_DOCTOR_FACTS_H

#include "fabdiag/host/system.h"
#include "fabdiag/providers/providers.h"
#include "fabdiag/results/result.h"
#include "fabdiag/run/inventory.h"
#include "fabdiag/run/job.h"

/* Small scenarios that run within the node. */
enum local_test {
    TEST_LOOPBACK,
    TEST_CACHE,
    TEST_GPU,
    TEST_OPENING, /* only of a provider that was not asked for, but has an extension */
    TEST_COUNT,
};

struct node_provider {
    const char *requested;
    bool is_present;
    bool is_chosen;
    struct provider traits;
    struct result outcomes[TEST_COUNT]; /* each owns its JSON, which is NULL if it has not run */
};

enum port_state {
    PORT_UP,
    PORT_DOWN,
    PORT_UNKNOWN,
    PORT_OTHER, /* see its state_name, which is "" if the NIC tells none */
};

/* See host/nics.h. */
struct nic_facts {
    const char *name, *kind, *state_name, *firmware, *cpus;
    enum port_state state;
    int64_t bits_per_s, pcie_lanes, most_pcie_lanes;
    struct optional_real pcie_gt_per_s, most_pcie_gt_per_s;
    json_t *errors;
    bool is_fabric;      /* of a kind that calls for a provider of its own */
    bool is_relevant;    /* it is that, or is under a chosen provider on some node */
    bool is_up_anywhere; /* one of its name is, on some node */
};

struct node_facts {
    const struct job *job;
    size_t node_count;
    const char *host;
    uint32_t task;
    const char *domain;        /* that was asked for, or NULL */
    const json_t *differences; /* among its tasks */
    json_t *task_cpus;         /* a text for each of its tasks */
    ARRAY(struct node_provider) providers;

    /* Borrowed from its answer to INQUIRY_FACTS. */
    const char *error; /* why libfabric did not load, or "" */
    struct optional_flag timed_out;
    struct inventory inventory;
    json_t *settings;  /* its FI_* variables */
    json_t *undefined; /* those that the library lacks, each with the nearest, or "" */
    json_t *devices;   /* by provider, an enum device_state */
    json_t *shared_memory;
    int64_t leftover_files, leftover_bytes;
    struct system_facts system;
    ARRAY(struct nic_facts) nics;
};

struct job_facts {
    ARRAY(struct node_facts) nodes;
    json_t *answers;
    json_t *wanted; /* the names of the chosen providers */
};

/* gather.c */

/* Asks every node, and runs its tests. Call facts_clear either way. */
bool facts_gather(struct job_facts *facts, struct job *job, const char *providers,
                  const char *domain, struct error *error);
void facts_clear(struct job_facts *facts);

/* facts.c */

void node_decode(struct node_facts *node, const json_t *answer);
/* Whether a domain of that provider, or with NULL of any, stands on the NIC. */
bool node_offers_nic(const struct node_facts *node, const char *provider, const char *nic);
/* "" if it is not set. */
const char *node_setting(const struct node_facts *node, const char *variable);

/* Goes through the chosen providers that the node has. */
#define EACH_PRESENT(provider, node)        \
    ARRAY_EACH(provider, (node)->providers) \
        if ((provider)->is_chosen && (provider)->is_present)

#endif
