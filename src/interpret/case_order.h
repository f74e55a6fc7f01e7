/* case_order.h - what the coordinator asks of a leader: one case, in one group. See run/dispatch.c.
 */
#ifndef FABDIAG_INTERPRET_CASE_ORDER_H
#define FABDIAG_INTERPRET_CASE_ORDER_H

#include "fabdiag/util/file.h"
#include "fabdiag/util/json.h"

/* It borrows from the JSON that it was read from. */
struct case_order {
    const char *path;
    const char *name;
    json_int_t document;
    json_int_t point;
    json_t *overrides;
    json_t *provider; /* the inventory's entry */
    const char *provider_name;
    json_t *environment;
    json_t *domain_values;
    json_t *threshold; /* these two may be NULL */
    json_t *domains;   /* by rank */
    const char *domain;
    int prefers_loopback;
    int is_listed; /* by a known defect */
    int round;
    int local_groups; /* 0 under a launcher */
    int ranks;
    json_t *tasks; /* these two by process */
    json_t *hosts;
};

/* Whatever is absent is left empty. */
struct case_order case_order_read(json_t *json);

#endif
