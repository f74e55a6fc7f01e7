/* summary.h - the one sentence that a report opens with. */
#ifndef FABDIAG_WATCH_ANALYSIS_SUMMARY_H
#define FABDIAG_WATCH_ANALYSIS_SUMMARY_H

#include "sentence.h"

/* Unless `all_are_stalled`, it names only what is proven. The message is NULL if nothing is. */
struct watch_finding summarise(const struct watched_job *job, const struct watch_findings *findings,
                               bool all_are_stalled);

/* mpi_summary.c. Each writes the sentence and returns true, or writes nothing. */

/* A send and a receive that face each other. */
bool explain_facing_calls(struct sentence *sentence);
/* A receive from any rank. */
bool explain_missing_sender(struct sentence *sentence);
/* How the sender's last send differs from the call that the receiver is in. */
bool say_last_send(struct sentence *sentence, const struct watched_rank *sender,
                   const struct watched_rank *receiver);
/* A send or receive whose peer is in another kind of call. */
bool explain_peer_elsewhere(struct sentence *sentence);
/* A call on a window, while a rank that holds a lock waits for something else. */
bool explain_lock(struct sentence *sentence);
/* The few whose call differs from the others'. */
bool explain_odd_call(struct sentence *sentence);

/* collectives.c */

/* The first collective of the world in which the ranks have not all made the same call. */
bool explain_collectives(struct sentence *sentence);

#endif
