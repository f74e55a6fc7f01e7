/* returned_calls.h - the lines of a rank's last send, its MPI_Finalize and its latest collectives.
 * No stack need show them, since the call that is wrong may well have returned. */
#ifndef FABDIAG_WATCH_AGENT_RETURNED_CALLS_H
#define FABDIAG_WATCH_AGENT_RETURNED_CALLS_H

#include "processes.h"

/* In the agent: adds their files and offsets to a process's state. */
void returned_calls_add(const struct process *process, json_t *state);
/* In the hub: adds their lines to all states. */
void returned_calls_name(json_t *states);
void returned_calls_read(const json_t *state, struct watched_rank *rank);

#endif
