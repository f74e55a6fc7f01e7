/* Something to watch: it opens a fabric, and then gets a fatal signal in the way that is named.
 * Tests find a line by the word in brackets at its end.
 *
 * usage: crashing fault|abort|overflow|handler|recover */
#include <rdma/fabric.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static sigjmp_buf way_back; // NOLINT: a handler has nothing else

APART static void fault(void)
{
    volatile int *volatile nowhere = NULL;
    *nowhere = 1; /* [fault] NOLINT(clang-analyzer-core.NullDereference) */
}

// clang-format off
APART static int recurse(volatile const char *outer) { volatile char own[256] = {*outer}; return *outer && recurse(own) + own[1]; } /* [overflow] */
// clang-format on

static void report_and_return(int number)
{
    if (write(STDOUT_FILENO, "handled\n", strlen("handled\n")) < 0)
        _exit(number);
}

static void recover(int number)
{
    siglongjmp(way_back, number);
}

static bool open_fabric(void)
{
    struct fi_info *hints = fi_allocinfo();
    struct fi_info *found = NULL;
    struct fid_fabric *fabric = NULL;
    hints->fabric_attr->prov_name = strdup("shm");
    return fi_getinfo(FI_VERSION(1, 11), NULL, NULL, 0, hints, &found) == 0 &&
           fi_fabric(found->fabric_attr, &fabric, NULL) == 0;
}

int main(int count, char **words)
{
    const char *way = count > 1 ? words[1] : "";
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
    if (strcmp(way, "handler") == 0)
        sigaction(SIGSEGV,
                  &(struct sigaction){.sa_handler = report_and_return, .sa_flags = SA_RESETHAND},
                  NULL);
    if (strcmp(way, "recover") == 0)
        sigaction(SIGSEGV, &(struct sigaction){.sa_handler = recover}, NULL);
    if (!open_fabric())
        return 2;
    if (strcmp(way, "abort") == 0)
        abort(); /* [abort] */
    if (strcmp(way, "overflow") == 0)
        return recurse(way) + 2;
    for (volatile int faults = 0; faults < 3; faults++)
        if (sigsetjmp(way_back, true) == 0)
            fault();
    return puts("recovered") < 0;
}
