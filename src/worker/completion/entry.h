/* entry.h - what becomes of a completion, however it was learnt of.
 *
 * Each is checked for what needs no knowledge of other ranks: its context, that it comes only once,
 * and its flags. Traffic finds its entries in operation->outcome; the rest go to posting_complete
 * on the main thread. */
#ifndef FABDIAG_WORKER_COMPLETION_ENTRY_H
#define FABDIAG_WORKER_COMPLETION_ENTRY_H

#include "../rank.h"

/* Any thread may call it. */
void entry_accept(struct rank *rank, struct page_thread *recorder, const void *context,
                  const struct outcome *outcome);
/* For the main thread: deals with the entries that other threads have read for it. */
void entry_take_handed_over(struct rank *rank);

#endif
