/* finder.h - a running job's processes on this node, and their ranks. */
#ifndef FABDIAG_STACKS_FINDER_H
#define FABDIAG_STACKS_FINDER_H

#include "fabdiag/launch/launcher.h"
#include "fabdiag/util/memory.h"

struct found_process {
    pid_t id;
    struct launcher_identity identity; /* whose rank is -1 if no launcher has started it */
    bool communicates;                 /* it has loaded MPI or libfabric */
};

struct found_processes {
    ARRAY(struct found_process) all;
};

/* `target` is a program's name, or the id of a process or of its launcher. `launch` is a launch
 * or an allocation as launcher_identity has them, or NULL. There is one process for each rank
 * of each launch. It fails if it cannot tell two launches apart. */
bool finder_search(const char *target, const char *launch, struct found_processes *found,
                   struct error *error);

#endif
