/* checks.h - what `doctor` has found; fabdiag-doctor(1) describes its JSON. */
#ifndef FABDIAG_RESULTS_CHECKS_H
#define FABDIAG_RESULTS_CHECKS_H

#include "fabdiag/util/json.h"
#include "fabdiag/util/memory.h"

/* From the least to the most telling. */
enum health {
    HEALTH_SKIP,
    HEALTH_OK,
    HEALTH_WARN,
    HEALTH_FAIL,
    HEALTH_COUNT,
};

extern const char *const health_names[HEALTH_COUNT];

/* One check, on the nodes where it has found the same. */
struct check_result {
    const char *id;
    enum health health;
    char *message;
    char *advice;
    json_t *hosts;
    bool is_odd; /* a warning or failure, unlike most nodes' result */
};

/* Nodes that are odd in the same checks, or in none. */
struct node_group {
    json_t *hosts;
    json_t *odd_in; /* the ids of those checks */
};

/* It owns all but the ids. Each json_t is a list of texts. */
struct doctor_report {
    json_t *providers;
    json_t *hosts;
    ARRAY(struct check_result) checks; /* in the order of cause and effect */
    ARRAY(struct node_group) groups;
    int counts[HEALTH_COUNT];
    double seconds;
};

json_t *doctor_report_encode(const struct doctor_report *report);
/* Accepts NULL. */
void doctor_report_free(struct doctor_report *report);

#endif
