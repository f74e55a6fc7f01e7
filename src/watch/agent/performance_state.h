/* performance_state.h - a process's times and sizes, from its page to a report or a row. */
#ifndef FABDIAG_WATCH_AGENT_PERFORMANCE_STATE_H
#define FABDIAG_WATCH_AGENT_PERFORMANCE_STATE_H

#include "fabdiag/results/performance.h"
#include "processes.h"

/* The rank that has the endpoint of that name, or UNKNOWN_PEER. */
typedef int name_resolver(void *context, uint64_t name);

/* For a process's state. Peers of libfabric's are still names in it. */
json_t *performance_state(const struct process *process);
struct performance performance_state_read(const json_t *json, name_resolver *resolve,
                                          void *context);

/* Gives each rank of the report its figures. With `names_stragglers`, adds them to the findings. */
void performance_add_to_report(json_t *report, const json_t *table, bool names_stragglers);
/* Names the worst straggler among the sample's rows. */
void performance_add_to_sample(json_t *sample);

#endif
