/* method.h - a way of learning that operations have ended, which is also what drives progress.
 * Each way is one file, which passes what it learns to entry.h. */
#ifndef FABDIAG_WORKER_COMPLETION_METHOD_H
#define FABDIAG_WORKER_COMPLETION_METHOD_H

#include "../report.h"

struct completion_method {
    bool (*open)(struct rank *rank, struct trouble *trouble);
    bool (*bind)(struct rank *rank, struct fid_ep *endpoint, struct trouble *trouble);
    /* Looks once at what is not paused. Any thread may call it. True if anything completed. */
    bool (*poll)(struct rank *rank, struct page_thread *recorder);
    /* Sleeps in libfabric until something completes or the time is up, then answers. */
    void (*block)(struct rank *rank, const struct command *command);
    bool (*close)(struct rank *rank, struct trouble *trouble);
};

extern const struct completion_method queue_completion;

static inline const struct completion_method *completion_method_of(enum completion_kind kind)
{
    switch (kind) {
    case COMPLETION_BY_QUEUE:
        return &queue_completion;
    }
    return NULL;
}

static inline bool completion_poll(struct rank *rank, struct page_thread *recorder)
{
    return rank->completion->poll(rank, recorder);
}

#endif
