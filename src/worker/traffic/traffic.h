/* traffic.h - ping-pongs and streams, which run in the worker while it goes on taking commands.
 * One lane advances in the main loop; several get a thread each. */
#ifndef FABDIAG_WORKER_TRAFFIC_TRAFFIC_H
#define FABDIAG_WORKER_TRAFFIC_TRAFFIC_H

#include "../rank.h"

void traffic_start(struct rank *rank, const struct command *command);
void traffic_stop(struct rank *rank, const struct command *command);
/* True if anything moved. */
bool traffic_advance(struct rank *rank);
bool traffic_is_running(const struct rank *rank);

/* The two halves of closing the endpoint. Traffic that does not recover is ended. */
void traffic_before_close(struct rank *rank);
void traffic_after_close(struct rank *rank);

#endif
