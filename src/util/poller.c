#include "fabdiag/util/poller.h"

#include "fabdiag/util/clock.h"

void poller_watch(struct poller *poller, int descriptor, short events, bool *ready)
{
    ARRAY_PUSH(poller->descriptors, (struct pollfd){.fd = descriptor, .events = events});
    ARRAY_PUSH(poller->flags, ready);
}

void poller_wake_at(struct poller *poller, int64_t time_ns)
{
    if (!poller->has_deadline || time_ns < poller->deadline_ns)
        poller->deadline_ns = time_ns;
    poller->has_deadline = true;
}

void poller_wait(struct poller *poller)
{
    struct timespec timeout = clock_timespec(poller->deadline_ns - clock_now_ns());
    ppoll(poller->descriptors.items, poller->descriptors.count,
          poller->has_deadline ? &timeout : NULL, NULL);
    for (size_t i = 0; i < poller->descriptors.count; i++)
        if (poller->descriptors.items[i].revents)
            *poller->flags.items[i] = true;
    poller->descriptors.count = 0;
    poller->flags.count = 0;
    poller->has_deadline = false;
}

void poller_free(struct poller *poller)
{
    free(poller->descriptors.items);
    free(poller->flags.items);
}
