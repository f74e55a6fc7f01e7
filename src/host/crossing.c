/* How far apart two CPUs are. A hypervisor may move them at any time, which changes the speed of
 * shared memory severalfold with no change to libfabric. */
#include "fabdiag/host/system.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    BATCHES = 8,
    ROUNDS_IN_BATCH = 64,
    CHECK_PERIOD = 1 << 12,
};
#define PATIENCE_NS (10 * MILLISECOND)

struct player {
    _Atomic int *ball;
    int parity;
    int64_t deadline_ns;
    int64_t quickest_batch_ns; /* 0 until one has ended */
};

static bool return_ball(const struct player *self, int round)
{
    for (unsigned tries = 1; *self->ball != 2 * round + self->parity; tries++)
        if (tries % CHECK_PERIOD == 0 && clock_now_ns() > self->deadline_ns)
            return false;
    ++*self->ball;
    return true;
}

static void *play(void *argument)
{
    struct player *self = argument;
    for (int batch = 0; batch < BATCHES; batch++) {
        int64_t start = clock_now_ns();
        for (int round = 0; round < ROUNDS_IN_BATCH; round++)
            if (!return_ball(self, batch * ROUNDS_IN_BATCH + round))
                return NULL;
        int64_t time = clock_now_ns() - start;
        self->quickest_batch_ns = batch ? SMALLER(self->quickest_batch_ns, time) : time;
    }
    return NULL;
}

static bool start_on(int cpu, pthread_t *thread, struct player *player)
{
    cpu_set_t cpus;
    pthread_attr_t attributes;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    pthread_attr_init(&attributes);
    bool ok = pthread_attr_setaffinity_np(&attributes, sizeof cpus, &cpus) == 0 &&
              pthread_create(thread, &attributes, play, player) == 0;
    pthread_attr_destroy(&attributes);
    return ok;
}

double system_crossing_ns(int one_cpu, int other_cpu)
{
    _Alignas(128) _Atomic int line[32] = {0};
    int64_t deadline = clock_now_ns() + PATIENCE_NS;
    struct player players[] = {{line, 0, deadline, 0}, {line, 1, deadline, 0}};
    /* The one that will share this thread's CPU must not start first, or it would spin in its way.
     */
    bool is_on_first = sched_getcpu() == one_cpu;
    int cpus[] = {is_on_first ? other_cpu : one_cpu, is_on_first ? one_cpu : other_cpu};
    pthread_t threads[2];
    int started = 0;
    while (started < 2 && start_on(cpus[started], &threads[started], &players[started]))
        started++;
    while (started--)
        pthread_join(threads[started], NULL);
    return (double)players[0].quickest_batch_ns / (2 * ROUNDS_IN_BATCH);
}
