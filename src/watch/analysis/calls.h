/* calls.h - what a rank is doing, from its MPI calls or else its stack. */
#ifndef FABDIAG_WATCH_ANALYSIS_CALLS_H
#define FABDIAG_WATCH_ANALYSIS_CALLS_H

#include "matching.h"

/* The MPI function that it is in, or "". */
const char *rank_call(const struct watched_rank *rank);
/* MPI_ROLE_OTHER if it is in no call, or only its stack shows one. */
enum mpi_role rank_role(const struct watched_rank *rank);
/* In MPI or libfabric. */
bool rank_is_waiting(const struct watched_rank *rank);
/* Whether it is open if it only polls, or computes in between. */
bool rank_may_work_between_polls(const struct watched_rank *rank);
/* Whether it waits in a way that leaves no time for work. */
bool rank_waits_without_pause(const struct watched_rank *rank);
/* Whether it has sent its last message. */
bool rank_has_finished(const struct watched_rank *rank);
/* Whether its MPI may move messages past libfabric. */
bool rank_has_hidden_traffic(const struct watched_rank *rank);
/* The one rank that its send, receive or probe names, or NULL. */
const struct watched_rank *rank_call_peer(const struct watched_job *job,
                                          const struct watched_rank *rank);

enum doing_detail {
    DOING_PLURAL = 1 << 0,
    DOING_SOURCE = 1 << 1,
    DOING_MESSAGE = 1 << 2, /* the tag and peer of a send or receive */
};

/* "waits in MPI_Bcast with root 1, at solver.c:88", "has ended" */
struct phrase rank_doing(const struct watched_rank *rank, unsigned details);

/* ", at solver.c:88"; or "" for that and for NULL */
struct phrase source_text(const char *source);

/* blocking.c */

/* Sets is_blocked. Ranks that have finished count as blocked. */
void job_find_blocked(struct watched_job *job);

#endif
