/* roster.h - every process that the hub has heard of, with its rank and its last state. */
#ifndef FABDIAG_WATCH_AGENT_ROSTER_H
#define FABDIAG_WATCH_AGENT_ROSTER_H

#include "fabdiag/util/json.h"

/* It is plain JSON, so that one hub can leave it to the next. */
json_t *roster_create(void);
/* Takes one task's states. Returns whether any shows progress. */
bool roster_update(json_t *roster, uint32_t task, uint32_t task_count, const json_t *states);
/* For a task whose agent has gone or does not answer. */
void roster_silence(json_t *roster, uint32_t task);
/* The ranks for those keys of processes, and names, that it knows. */
json_t *roster_look_up(const json_t *roster, json_t *keys);

/* These are borrowed. By key, each state with its "rank" and "task". */
json_t *roster_states(const json_t *roster);
/* By task, the endings of unseen.h. */
json_t *roster_unseen(const json_t *roster);
/* A rank, or -1. */
int roster_owner(const json_t *roster, uint64_t name);
/* How many tasks have ever answered. */
size_t roster_task_count(const json_t *roster);

#endif
