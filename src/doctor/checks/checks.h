/* checks.h - each check judges one node. Their table is in doctor.c.
 * Nodes are grouped by their very words, so a finding that is ok holds no figure that varies. */
#ifndef FABDIAG_DOCTOR_CHECKS_CHECKS_H
#define FABDIAG_DOCTOR_CHECKS_CHECKS_H

#include "../facts.h"
#include "fabdiag/results/checks.h"

/* A zeroed one is empty. */
struct finding {
    enum health health;
    char message[1536];
    char advice[768];
};

/* Joins remarks, and keeps only the most telling; but a failure keeps the warnings after it. */
void remark(struct finding *finding, enum health health, const char *advice, const char *format,
            ...) PRINTF_LIKE(4);

typedef void check(const struct node_facts *node, struct finding *finding);

/* library.c */
check check_libfabric, check_provider;
/* variables.c */
check check_variables;
/* registration.c */
check check_memlock, check_cache_monitor, check_kdreg;
/* memory.c */
check check_cross_memory_attach, check_shared_memory, check_huge_pages;
/* nics.c */
check check_ports, check_link_rate, check_firmware, check_pcie, check_nic_errors;
/* tasks.c */
check check_binding, check_launcher;
/* transfers.c */
check check_loopback, check_gpu;

/* A number of the step with that id; 0 if there is none. */
static inline int64_t outcome_measure(const struct result *outcome, const char *id, const char *key)
{
    return json_get_integer(json_object_get(outcome->measures, id), key);
}

#endif
