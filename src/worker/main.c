/* fabdiag-worker: the only program that links libfabric. fabdiag starts it; people do not. */
#include "crash.h"
#include "fabdiag/protocol/frame.h"
#include "fabdiag/util/text.h"
#include "fork_server.h"
#include "process.h"

#include <stdlib.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
/* Providers leak, which is not fabdiag's to answer for. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}
#endif

static int next_number(char **cursor)
{
    return (int)strtol(*cursor, cursor, 10);
}

static _Noreturn void run_ranks(char *numbers)
{
    int descriptors[CHILD_DESCRIPTOR_COUNT] = {[CHILD_LOG] = STDERR_FILENO};
    descriptors[CHILD_CHANNEL] = next_number(&numbers);
    descriptors[CHILD_PAGES] = next_number(&numbers);
    descriptors[CHILD_BACKTRACE] = next_number(&numbers);
    int first_rank = next_number(&numbers);
    crash_prepare();
    process_run(descriptors, first_rank, next_number(&numbers));
}

int main(int count, char **arguments)
{
    if (count == 3 && text_equal(arguments[1], "ranks"))
        run_ranks(arguments[2]);
    bool is_catalogue = count == 4 && text_equal(arguments[1], "catalogue");
    if (count != 4 || !(is_catalogue || text_equal(arguments[1], "fork-server"))) {
        fputs("fabdiag-worker is started by fabdiag; see fabdiag(1)\n", stderr);
        return 2;
    }
    if (!text_equal(arguments[2], BUILD_IDENTITY)) {
        fprintf(stderr, "fabdiag-worker is version %s, but fabdiag is %s; install them together\n",
                BUILD_IDENTITY, arguments[2]);
        return 3;
    }
    /* libfabric's destructors have nothing to do that is worth a hang. */
    _exit(fork_server_serve(next_number(&arguments[3]), is_catalogue));
}
