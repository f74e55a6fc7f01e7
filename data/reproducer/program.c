#include "heading.h"

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <execinfo.h>
#include <glob.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#if USES_HEAP
#include <malloc.h>
#endif
#if USES_SYSCALL
#include <sys/syscall.h>
#endif
#if USES_HOLE_PUNCH
#include <fcntl.h>
#endif

#include <rdma/fi_cm.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

#include "settings.h"

#include "state.h"

#include "supervision.h"

#include "bytes.h"

#include "buffers.h"

#include "remapping.h"

#include "regions.h"

#include "matching.h"

#include "calls.h"

#include "operations.h"

#include "queues.h"

#include "endpoint.h"

#include "ranks.h"

#include "posting.h"

#include "waiting.h"

#include "course.h"

void steps(void);

/* Libraries read some variables as they load, so the program starts again once they are set. */
static void set_environment(char **arguments)
{
    bool has_changed = false;
    for (size_t i = 0; i < sizeof ENVIRONMENT / sizeof *ENVIRONMENT; i++) {
        const char *value = getenv(ENVIRONMENT[i][0]);
        if (!value || strcmp(value, ENVIRONMENT[i][1]) != 0)
            has_changed |= setenv(ENVIRONMENT[i][0], ENVIRONMENT[i][1], true) == 0;
    }
    if (has_changed)
        execv("/proc/self/exe", arguments);
}

int main(int count, char **arguments)
{
    set_environment(arguments);
    provider = count > 1 ? arguments[1] : PROVIDER;
    node = count > 2 ? arguments[2] : "127.0.0.1";
    begin();
    steps();
    finish();
}

#include "steps.h"
