/* Which ranks can never go on. All that wait are taken to be blocked, and those that a free rank
 * could release are then freed, until none is left to free. */
#include "calls.h"

struct tally {
    int64_t free_ranks;
    int64_t fewest_collectives; /* that a blocked rank has entered on the world */
};

static struct tally count(const struct watched_job *job)
{
    struct tally tally = {job->unreached_tasks, INT64_MAX};
    ARRAY_EACH(rank, job->ranks) {
        tally.free_ranks += !rank->is_blocked;
        if (rank->is_blocked && rank->mpi.visibility == MPI_CALLS_SEEN)
            tally.fewest_collectives =
                SMALLER(tally.fewest_collectives, rank->mpi.world_collectives);
    }
    return tally;
}

/* No rank leaves these before all have entered. */
static bool needs_whole_world(const struct watched_rank *rank)
{
    static const char *const names[] = {"MPI_Barrier",  "MPI_Allreduce",  "MPI_Allgather",
                                        "MPI_Alltoall", "MPI_Comm_split", NULL};
    return rank_role(rank) == MPI_ROLE_COLLECTIVE &&
           rank->mpi.call.communicator == COMMUNICATOR_WORLD &&
           text_index(names, rank_call(rank)) >= 0;
}

/* Any one of its operations may be the one that it waits for. */
static bool waits_only_for_blocked(const struct watched_rank *rank)
{
    if (!rank_is_known(rank) || rank_has_hidden_traffic(rank) || !rank_has_wait(rank))
        return false;
    ARRAY_EACH(operation, rank->pending)
        if (operation_is_wait(operation) && (!operation->peer || !operation->peer->is_blocked))
            return false;
    return true;
}

static bool stays_blocked(const struct watched_job *job, const struct watched_rank *rank,
                          struct tally tally)
{
    const struct watched_rank *peer = rank_call_peer(job, rank);
    if (!tally.free_ranks || rank_has_finished(rank))
        return true;
    if (peer)
        return peer->is_blocked;
    if (needs_whole_world(rank))
        return tally.fewest_collectives < rank->mpi.world_collectives;
    return waits_only_for_blocked(rank);
}

/* In both directions, so that a chain of ranks takes few sweeps. */
static bool free_some(struct watched_job *job)
{
    struct tally tally = count(job);
    size_t size = job->ranks.count;
    bool has_freed = false;
    for (size_t step = 0; step < 2 * size; step++) {
        struct watched_rank *rank = &job->ranks.items[step < size ? step : 2 * size - 1 - step];
        if (rank->is_blocked && !stays_blocked(job, rank, tally)) {
            rank->is_blocked = false;
            has_freed = true;
        }
    }
    return has_freed;
}

void job_find_blocked(struct watched_job *job)
{
    ARRAY_EACH(rank, job->ranks)
        rank->is_blocked = rank_has_finished(rank) || (rank->is_stalled && rank_is_waiting(rank) &&
                                                       !rank_may_work_between_polls(rank));
    while (free_some(job))
        continue;
}
