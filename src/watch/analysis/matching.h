/* matching.h - what each rank is doing, and which sends match which receives. */
#ifndef FABDIAG_WATCH_ANALYSIS_MATCHING_H
#define FABDIAG_WATCH_ANALYSIS_MATCHING_H

#include "fabdiag/watch/analysis/job.h"

/* Sorts ranks by number and their operations by age, adds the messages that were sent but not
 * received, and matches as libfabric would. A rank is quiet after `threshold_ms`, and stuck in a
 * call after `stuck_ms`. */
void job_match(struct watched_job *job, int64_t threshold_ms, int64_t stuck_ms);

static inline bool rank_is_calling(const struct watched_rank *rank)
{
    return rank->activity <= ACTIVITY_POLLING;
}

struct watched_rank *job_find_rank(const struct watched_job *job, int number); /* or NULL */

bool rank_is_alive(const struct watched_rank *rank);
/* A standing receive counts only for a rank that polls, and has nothing else to poll for. */
bool operation_is_wait(const struct pending_operation *operation);
bool rank_has_wait(const struct watched_rank *rank);
/* Whether it is the MPI's own, as in a collective. */
bool operation_is_internal(const struct pending_operation *operation);
/* How the peer's most similar receive differs from a send of the program's own that has not been
 * received; NULL if none is similar. */
const char *send_near_miss(const struct pending_operation *send);

/* Whether all of its posted receives are listed. */
bool rank_is_known(const struct watched_rank *rank);
/* An untagged receive from any peer is often posted just in case, so it need not be a wait. */
bool receive_is_standing(const struct pending_operation *operation);
bool receive_allows_source(const struct pending_operation *receive,
                           const struct pending_operation *send);
bool receive_allows_tag(const struct pending_operation *receive,
                        const struct pending_operation *send);

#endif
