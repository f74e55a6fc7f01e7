/* groups.h - the stacks in the hub's table of processes, merged for a report. */
#ifndef FABDIAG_WATCH_AGENT_GROUPS_H
#define FABDIAG_WATCH_AGENT_GROUPS_H

#include "fabdiag/util/json.h"

/* Keeps the stacks that a task's answer has of programs without a page, until its next answer. */
void groups_note_answer(json_t *table, uint32_t task, const json_t *answer);
/* Sets "groups" and "other_threads", as fabdiag-stacks(1) has them. */
void groups_describe(const json_t *table, json_t *document);

#endif
