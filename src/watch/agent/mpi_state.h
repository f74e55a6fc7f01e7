/* mpi_state.h - a process's MPI calls and counts of messages, from its page to the analysis. */
#ifndef FABDIAG_WATCH_AGENT_MPI_STATE_H
#define FABDIAG_WATCH_AGENT_MPI_STATE_H

#include "fabdiag/watch/analysis/mpi_call.h"
#include "processes.h"

const char *mpi_function_name(uint32_t function);
uint64_t mpi_state_returns(const struct watch_page *watched);
struct rank_mpi mpi_state_of(const struct process *process);

/* To a process's state. */
void mpi_state_add(const struct process *process, json_t *state);
void mpi_state_add_peers(const struct watch_page *watched, json_t *state);

/* From it. The caller frees the arrays. */
struct rank_mpi mpi_state_read(const json_t *state);
struct rank_messages mpi_state_read_peers(const json_t *table, const json_t *state);

#endif
