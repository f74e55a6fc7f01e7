/* launcher.h - which program started this task, as far as its environment tells. */
#ifndef FABDIAG_LAUNCH_LAUNCHER_H
#define FABDIAG_LAUNCH_LAUNCHER_H

#include "fabdiag/util/file.h"
#include "fabdiag/util/text.h"

#include <sys/types.h>

enum launcher_trait {
    OFFERS_PMI2 = 1 << 0,
    OFFERS_PMIX = 1 << 1,
    /* Its PMI library finds the server by itself, with no PMI_FD or PMI_PORT. */
    HAS_OWN_CHANNEL = 1 << 2,
    /* It is the resource manager's own, and does not run on top of another. */
    IS_DIRECT = 1 << 3,
    /* Its tasks write to a terminal, wherever its own output goes. */
    FAKES_TERMINAL = 1 << 4,
};

struct launcher {
    const char *name;
    const char *sign;          /* a variable that it gives every task */
    const char *size_variable; /* with the number of tasks, or NULL */
    const char *command;       /* which takes -n */
    unsigned traits;
    const char *pmi2_library;
    const char *advice; /* for tasks that cannot find each other */
    const char *task_variable;
    const char *job_variable; /* or NULL */
};

/* The innermost, since a task inherits the variables of all; NULL if none is known. */
const struct launcher *launcher_find(void);
/* 0 if that is not known. Accepts NULL. */
long launcher_task_count(const struct launcher *launcher);
uint32_t launcher_task(const struct launcher *launcher); /* 0 for NULL */
/* What all tasks of this launch have in common, and no other; "" if that is not known. */
struct phrase launcher_job_name(const struct launcher *launcher, pid_t parent);
/* Where a task has been started, if the launcher tells; else "". */
struct phrase launcher_host_of(const struct launcher *launcher, uint32_t task);
/* The start of a command line for a job like this one. The caller frees it. */
char *launcher_command(const struct launcher *launcher, const char *component, uint32_t tasks);
/* Whether it kills the whole job, with its own exit status, once an MPI program dies. */
bool launcher_kills_with_program(const struct launcher *launcher);
/* Whether this is in an allocation, but was not started by a launcher. */
bool launcher_is_missing(void);

/* From the environment alone: the number of this task, or -1 unless it is one of several. */
int launcher_own_task(void);

/* What a launcher has told some process. Texts are "" where they are not known. */
struct launcher_identity {
    int rank;                 /* or -1 */
    long rank_count;          /* or 0 */
    struct phrase allocation; /* Slurm's job */
    struct phrase launch;     /* which the ranks of one program share, such as "4711.0" */
};

/* From the contents of /proc/PID/environ. */
struct launcher_identity launcher_identify(const struct bytes *environment);

#endif
