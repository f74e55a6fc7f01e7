#include "fabdiag/run/keep_alive.h"

#include "agent.h"
#include "fabdiag/util/clock.h"

void job_keep_alive(struct job *job)
{
    tree_watch(job->tree, &job->poller);
    poller_wake_at(&job->poller, clock_now_ns());
    poller_wait(&job->poller);
    tree_pump(job->tree);
}
