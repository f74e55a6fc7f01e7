/* lifecycle.h - the commands that open and close a rank, with all that hangs on its endpoint. */
#ifndef FABDIAG_WORKER_LIFECYCLE_H
#define FABDIAG_WORKER_LIFECYCLE_H

#include "report.h"

/* Closes an endpoint that is still open first. */
void lifecycle_open(struct rank *rank, const struct command *command);
void lifecycle_close(struct rank *rank, const struct command *command);
/* Makes the last checks on memory, and closes everything. */
void lifecycle_finish(struct rank *rank, const struct command *command);

/* The rank's own decision, of which the leader gets a notice. */
bool lifecycle_replace_endpoint(struct rank *rank, struct trouble *trouble);

#endif
