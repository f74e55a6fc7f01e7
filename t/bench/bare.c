/* The least that a program can do to measure a provider: the limit for fabdiag's own loops.
 *
 * usage: bare PROVIDER latency|stream SIZE COUNT
 *
 * Two processes on loopback, pinned to the first two CPUs. `latency` prints half the mean round
 * trip in microseconds, and `stream` messages a second, over a ring of 16 buffers on each side. */
#include "../programs/side.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

enum {
    WINDOW = 16,
    WARM_UP = 100,
    TAG = 1,
};

struct side {
    struct end end;
    size_t size;
    bool injects;
    char *ring;
    struct fi_context2 contexts[2][WINDOW];
    long completed[2]; /* receives, then sends */
};

static void pin(int index)
{
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    for (int cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus) && seen++ != index)
            CPU_CLR(cpu, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
}

static void progress(struct side *side)
{
    struct fi_cq_tagged_entry entries[WINDOW];
    ssize_t count = fi_cq_read(side->end.queue, entries, WINDOW);
    check(count == -FI_EAGAIN ? 0 : count, "fi_cq_read");
    for (ssize_t i = 0; i < count; i++)
        side->completed[(entries[i].flags & FI_SEND) != 0]++;
}

static void post(struct side *side, bool sends, bool injects, size_t slot)
{
    char *buffer = side->ring + slot * side->size;
    void *context = &side->contexts[sends][slot];
    for (;; progress(side)) {
        ssize_t result =
            !sends ? fi_trecv(side->end.endpoint, buffer, side->size, NULL, FI_ADDR_UNSPEC, TAG, 0,
                              context)
            : injects ? fi_tinject(side->end.endpoint, buffer, side->size, side->end.peer, TAG)
                      : fi_tsend(side->end.endpoint, buffer, side->size, NULL, side->end.peer, TAG,
                                 context);
        if (result != -FI_EAGAIN) {
            check(result, "posting");
            return;
        }
    }
}

static void await(struct side *side, bool sends, long count)
{
    while (side->completed[sends] < count)
        progress(side);
}

/* The next receive is posted while the message is in flight. */
static void bounce(struct side *side, long rounds)
{
    side->completed[0] = side->completed[1] = 0;
    post(side, false, false, 0);
    for (long round = 0; round < rounds; round++) {
        await(side, false, round + !side->end.is_source);
        post(side, true, side->injects, 2);
        if (round + 1 < rounds)
            post(side, false, false, (round + 1) % 2);
        await(side, true, side->injects ? 0 : round + 1);
    }
    await(side, false, rounds);
}

/* It ends with the receiver's word that all has arrived. */
static void stream(struct side *side, long count)
{
    bool sends = side->end.is_source;
    side->completed[0] = side->completed[1] = 0;
    for (long posted = 0; posted < count; posted++) {
        await(side, sends, posted - WINDOW + 1);
        post(side, sends, false, posted % WINDOW);
    }
    await(side, sends, count);
    post(side, !sends, false, 0);
    await(side, !sends, 1);
}

static double now_s(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int count, char **words)
{
    if (count != 5) {
        fputs("usage: bare PROVIDER latency|stream SIZE COUNT\n", stderr);
        return 2;
    }
    struct side side = {end_fork(), .size = strtoul(words[3], NULL, 10)};
    side.ring = mmap(NULL, WINDOW * side.size + 1, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(side.ring, 1, WINDOW * side.size);
    end_open(&side.end, end_hints(words[1], FI_TAGGED), fi_fabric, 0);
    side.injects = side.size <= side.end.info->tx_attr->inject_size;
    pin(!side.end.is_source);

    bool is_latency = strcmp(words[2], "latency") == 0;
    long rounds = strtol(words[4], NULL, 10);
    (is_latency ? bounce : stream)(&side, WARM_UP);
    double start = now_s();
    (is_latency ? bounce : stream)(&side, rounds);
    double seconds = now_s() - start;
    end_exchange(&side.end, &(char){0}, 1);
    CHECK(fi_close(&side.end.endpoint->fid));
    if (side.end.is_source && wait(NULL) > 0)
        printf("%g\n", is_latency ? seconds / (double)rounds / 2 * 1e6 : (double)rounds / seconds);
    fflush(stdout);
    _exit(EXIT_SUCCESS);
}
