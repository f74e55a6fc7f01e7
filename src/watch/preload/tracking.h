/* tracking.h - the program's operations, from their posting to their completion, by context. */
#ifndef FABDIAG_WATCH_PRELOAD_TRACKING_H
#define FABDIAG_WATCH_PRELOAD_TRACKING_H

#include "objects.h"

enum posting_form {
    FORM_PLAIN, /* it has the endpoint's flags */
    FORM_WITH_FLAGS,
    FORM_INJECT,
};

/* What a call posts. Its caller fills in the members up to `flags`. */
struct posting {
    enum operation_kind kind;
    fi_addr_t address;
    uint64_t size;
    const void *context;
    bool is_tagged;
    uint64_t tag;
    uint64_t ignore;
    enum posting_form form;
    uint64_t flags;
    struct endpoint *endpoint;
    struct thread *thread;
    int32_t peer;
    bool is_reported;
    struct watched_operation *entry;
};

/* Around the provider's function. The second returns its result. */
void tracking_before(struct posting *posting, struct endpoint *endpoint, enum call call);
ssize_t tracking_after(struct posting *posting, ssize_t result);

/* An inject has no entry, so all is noted after it, while its message is on the way. */
ssize_t tracking_after_inject(struct posting *posting, struct endpoint *endpoint, ssize_t result);

/* The body of a function that stands in for `member` of `table`, and whose endpoint is `fid`. */
#define POST(table, member, call, description, ...)                                           \
    struct endpoint *self = OWNER(struct endpoint, object, fid->fid.ops);                     \
    if ((struct posting){UNPACK description}.form == FORM_INJECT) {                           \
        struct thread *thread = thread_enter(CALL_##call);                                    \
        ssize_t outcome = self->table.real->member(fid, __VA_ARGS__);                         \
        return tracking_after_inject(&(struct posting){UNPACK description, .thread = thread}, \
                                     self, outcome);                                          \
    }                                                                                         \
    struct posting posting = {UNPACK description};                                            \
    tracking_before(&posting, self, CALL_##call);                                             \
    return tracking_after(&posting, self->table.real->member(fid, __VA_ARGS__))
#define UNPACK(...) __VA_ARGS__

/* What an entry of a queue says, as far as its format goes. */
struct ending {
    const uint64_t *salts; /* of its queue */
    const void *context;
    int status;
    bool has_flags; /* and a length */
    bool has_tag;
    uint64_t flags;
    uint64_t length;
    uint64_t tag;
};

void tracking_end(struct thread *thread, const struct ending *ending);
/* For the entries that a read has returned. */
void tracking_end_all(struct thread *thread, const uint64_t *salts, enum fi_cq_format format,
                      const void *entries, size_t count);
void tracking_note_cancel(struct thread *thread, const struct endpoint *endpoint,
                          const void *context, int result);
/* For an endpoint that has closed. */
void tracking_abandon(struct thread *thread, uint32_t endpoint);

static inline uint64_t pieces_size(const struct iovec *pieces, size_t count)
{
    uint64_t size = 0;
    for (size_t i = 0; pieces && i < count; i++)
        size += pieces[i].iov_len;
    return size;
}

#endif
