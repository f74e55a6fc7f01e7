/* nursery.h - the process that has loaded libfabric once, and forks a child for every case.
 * See protocol/nursery.h for the conversation. */
#ifndef FABDIAG_WORKER_NURSERY_H
#define FABDIAG_WORKER_NURSERY_H

#include <stdbool.h>

/* Serves the socket until it closes, and returns the exit code. */
int nursery_serve(int socket, bool is_catalogue);

#endif
