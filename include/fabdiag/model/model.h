/* model.h - what is known of one case's ranks, operations and memory.
 *
 * The model does no I/O and reads no clock. operations.h and memory.h tell it what happens, and
 * whatever breaks a rule of libfabric's becomes its finding. Any function of this layer that
 * returns bool for a check returns false once it has made one. */
#ifndef FABDIAG_MODEL_MODEL_H
#define FABDIAG_MODEL_MODEL_H

#include "fabdiag/model/extents.h"
#include "fabdiag/model/finding.h"
#include "fabdiag/model/legality.h"
#include "fabdiag/model/matching.h"
#include "fabdiag/util/json.h"

struct model_rank {
    uint32_t process;
    unsigned states; /* enum rank_state */
    struct pause_command paused;
    bool may_be_disabled; /* by an RMA error */
    ARRAY(uint32_t) peers;
    struct matching matching;
};

struct atomic_ending {
    uint64_t at;      /* by the log's clock */
    bool was_refused; /* by its call, so it never started */
    uint8_t *fetched; /* by a success that fetches */
};

struct record {
    struct batch *batch;
    int status;
    int provider_errno;
    uint64_t length;
    uint64_t overflow;
    uint64_t right_bytes; /* that a truncated receive holds */
    bool is_abandoned;    /* its endpoint closed first, so it stays pending */
    bool is_cancelled;
    bool is_backlogged;
    bool is_excused;         /* it has been waited for, or need not complete */
    bool is_first_rma_error; /* which excuses what follows it, but not itself */
    bool is_severed;         /* the endpoint at one of its ends has gone */
    bool is_cut_short;       /* a success, although the message did not fit */
    union {
        struct message message; /* of a send */
        struct receive receive; /* of a receive or peek */
        struct atomic_ending atomic;
    };
};

/* The operations of one step. */
struct batch {
    const char *id; /* or NULL */
    const struct position *position;
    int rank;
    struct post_command post;
    struct region *region;
    const struct record *claimed;
    bool was_claimed; /* of a peek */
    bool follows_remap;
    bool is_overwritten;            /* a remote access may have changed its source meanwhile */
    uint64_t posted_at;             /* by the log's clock */
    uint64_t most_elements;         /* that the provider allows such an atomic */
    uint64_t applied_by;            /* by that clock, if a later message has shown that; else 0 */
    struct atomic_history *history; /* that it is in, or NULL */
    uint32_t ended;
    uint32_t failed;
    uint32_t abandoned;
    uint32_t backlogged;
    uint32_t inspections; /* of a write's target, still to be answered */
    uint64_t messages;    /* that its receives have taken */
    struct record records[];
};

/* Every operation that has been posted, and how it ended. */
struct operation_log {
    ARRAY(struct batch *) batches;
    ARRAY(struct record *) records; /* by number */
    json_t *batch_numbers;          /* a hash table, by id */
    uint64_t clock; /* counts postings and ends, in the order in which they became known */
    uint32_t next_payload;
    uint64_t pending_count;
    uint64_t pending_bytes;
};

/* A batch's access to a part of a buffer, from its own rank or through a region. */
struct use {
    struct batch *batch;
    struct memory_range range;
    bool is_remote;
    bool writes;
    bool is_contested;
    bool is_atomic;          /* and in a history, so that other such uses do not contest it */
    struct extents expected; /* of a read: what the region held when it was posted */
};

/* The atomics on one part of a buffer, since its bytes were last known. */
struct atomic_history {
    struct memory_range range;
    struct extents before; /* what was known of that part, by offset in the buffer */
    ARRAY(struct batch *) batches;
    size_t unfinished; /* of those */
};

struct buffer {
    const char *name;
    const struct position *position;
    int32_t number;
    int rank;
    uint32_t process;
    uint64_t size;
    uint64_t misalignment;
    bool is_gone;
    bool was_remapped;
    uint64_t version; /* changes whenever its contents may */
    struct extents contents;
    ARRAY(struct use) uses;
    ARRAY(struct atomic_history *) histories; /* which never overlap; `contents` leaves them out */
};

struct region {
    const char *name;
    int32_t number;
    int rank;
    struct buffer *buffer;
    struct memory_range range;
    uint32_t access;
    struct remote_region remote;
    bool exists; /* the registration succeeded */
    bool is_open;
    bool is_lost; /* with its endpoint */
};

/* The named buffers and their registrations. */
struct memory_model {
    ARRAY(struct buffer *) buffers;
    ARRAY(struct region *) regions;
    ARRAY(struct inspection *) due_inspections; /* see inspection.h */
};

struct model {
    struct finding *finding;
    uint32_t rank_count;
    struct model_rank *ranks;
    struct operation_log log;
    struct memory_model memory;
    const char *unchecked;    /* the first thing that it could not judge, or NULL */
    bool has_unforeseen_kill; /* by hand, so operations that it cut off prove nothing */
    /* Of the provider; the caller sets them. */
    bool caches_registrations;
    const char *stale_registration_advice; /* or NULL */
};

/* The finding is borrowed. */
struct model *model_create(uint32_t rank_count, struct finding *finding);
void model_free(struct model *model);

void model_leave_unchecked(struct model *model, const char *what);
/* The first of so many payloads that nothing has had. */
uint32_t model_new_payloads(struct model *model, uint32_t count);
/* For the end of a message about something between these two: "; rank 1 is frozen", or nothing.
 * `peer` may be ANY_PEER. */
struct phrase model_absence_text(const struct model *model, int rank, int peer);

/* Whether it owes the progress that a write or atomic on its way needs. */
static inline bool model_rank_is_running(const struct model *model, int rank)
{
    return !model->ranks[rank].states && !model->ranks[rank].may_be_disabled;
}

static inline bool batch_is_over(const struct batch *batch)
{
    return batch->ended + batch->abandoned == batch->post.count;
}

/* "receive of 8 bytes, tag 7 ('first')", with the number if it is one of several. */
struct phrase record_text(const struct record *record);

#endif
