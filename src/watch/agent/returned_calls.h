/* returned_calls.h - the lines of a rank's last send and of its MPI_Finalize. No stack shows them:
 * a small send returns at once, and some MPIs let a rank end while the others run. */
#ifndef FABDIAG_WATCH_AGENT_RETURNED_CALLS_H
#define FABDIAG_WATCH_AGENT_RETURNED_CALLS_H

#include "processes.h"

/* In the agent: adds their files and offsets to a process's state. */
void returned_calls_add(const struct process *process, json_t *state);
/* In the hub: adds their lines to all states. */
void returned_calls_name(json_t *states);
/* `call` is "send" or "finalize". Borrowed, and "" if it is not known. */
const char *returned_call_source(const json_t *state, const char *call);

#endif
