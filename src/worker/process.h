/* process.h - the life of a worker process in one case: commands in, progress, reports out. */
#ifndef FABDIAG_WORKER_PROCESS_H
#define FABDIAG_WORKER_PROCESS_H

#include "fabdiag/protocol/fork_server.h"

_Noreturn void process_run(const int descriptors[CHILD_DESCRIPTOR_COUNT], int first_rank,
                           int rank_count);

#endif
