/* Where kernel.yama.ptrace_scope is 1, only an ancestor may read a process's stacks, unless that
 * process names another. Naming the wrapper lets in the agent, which is its child. */
#include "fabdiag/protocol/watch_page.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* 0 if it is not known. */
static long parent_of(long process)
{
    char text[512] = "";
    snprintf(text, sizeof text, "/proc/%ld/stat", process);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const char *name_end = read(file, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(file);
    return name_end && strlen(name_end) > strlen(") S ")
               ? strtol(name_end + strlen(") S "), NULL, 10)
               : 0;
}

/* A launcher may carry the variable to another node, where that number is some other process's. */
__attribute__((constructor)) static void allow_tracing(void)
{
    const char *text = getenv(WATCH_WRAPPER_VARIABLE);
    long wrapper = text ? strtol(text, NULL, 10) : 0;
    int cause = errno;
    long ancestor = wrapper > 0 ? getppid() : 0;
    while (ancestor > 0 && ancestor != wrapper)
        ancestor = parent_of(ancestor);
    if (ancestor > 0)
        prctl(PR_SET_PTRACER, (unsigned long)wrapper);
    errno = cause;
}
