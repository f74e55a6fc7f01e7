/* fork_server.h - the process that has loaded libfabric once, and forks a child for every case.
 * See protocol/fork_server.h for the conversation. */
#ifndef FABDIAG_WORKER_FORK_SERVER_H
#define FABDIAG_WORKER_FORK_SERVER_H

#include <stdbool.h>

/* Serves the socket until it closes, and returns the exit code. */
int fork_server_serve(int socket, bool is_catalogue);

#endif
