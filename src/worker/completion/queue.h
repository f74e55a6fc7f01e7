/* queue.h - reading completion queues, which is also what drives progress.
 * Every entry is checked for what needs no knowledge of other ranks: its context, that it comes
 * only once, and its flags. Traffic finds its entries in operation->outcome; the rest go to
 * posting_complete on the main thread. */
#ifndef FABDIAG_WORKER_COMPLETION_QUEUE_H
#define FABDIAG_WORKER_COMPLETION_QUEUE_H

#include "../operation/operation.h"

/* Reads the queues that are not paused. Any thread may call it. True if anything completed. */
bool queue_progress(struct rank *rank, struct page_thread *recorder);

/* Sleeps in fi_cq_sread until something completes or the time is up, then answers. */
void queue_block(struct rank *rank, const struct command *command);

#endif
