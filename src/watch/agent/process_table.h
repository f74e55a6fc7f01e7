/* process_table.h - every process that the hub has heard of, with its rank and its last state. */
#ifndef FABDIAG_WATCH_AGENT_PROCESS_TABLE_H
#define FABDIAG_WATCH_AGENT_PROCESS_TABLE_H

#include "fabdiag/util/json.h"

/* It is plain JSON, so that one hub can leave it to the next. */
json_t *process_table_create(void);
/* Takes one task's states. Returns whether any shows progress. */
bool process_table_update(json_t *table, uint32_t task, uint32_t task_count, const json_t *states);
/* For a task whose agent has gone or does not answer. */
void process_table_silence(json_t *table, uint32_t task);
/* Silences every task, in a table that is out of date. */
void process_table_forget_details(json_t *table);
/* Maps each known key of a process, or name of an endpoint, to its rank. */
json_t *process_table_look_up(const json_t *table, json_t *keys);

/* These are borrowed. By key, each state with its "rank" and "task". */
json_t *process_table_states(const json_t *table);
/* By task, the results of processes_describe_unseen. */
json_t *process_table_unseen(const json_t *table);
/* The rank that has an endpoint of that name, or UNKNOWN_PEER. */
int process_table_owner(const json_t *table, uint64_t name);
/* How many tasks have ever answered. */
size_t process_table_task_count(const json_t *table);
/* It grows whenever a task, process or endpoint becomes known. */
size_t process_table_size(const json_t *table);

/* Its clock runs only while the job is watched. */
void process_table_advance_clock(json_t *table, int64_t step_ns);
/* Since that process last made progress. */
int64_t process_table_idle_ns(const json_t *table, const json_t *state);
/* Differs for each set of processes that have been idle for so long. 0 if there is none. */
uint64_t process_table_idle_digest(const json_t *table, int64_t least_ns);
/* When a task was first told to end, by the clock of "died_ms"; or 0. */
void process_table_note_signal(json_t *table);
int64_t process_table_signalled_ms(const json_t *table);

#endif
