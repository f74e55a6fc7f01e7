/* ledger.h - every operation that a trial has posted, and how it ended. */
#ifndef FABDIAG_JOB_LEADER_LEDGER_H
#define FABDIAG_JOB_LEADER_LEDGER_H

#include "strand.h"

struct batch;
struct region;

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
    uint32_t ended;
    uint32_t failed;
    uint32_t abandoned;
    uint32_t backlogged;
    uint32_t inspections; /* of a write's target, still to be answered */
    uint64_t messages;    /* that its receives have taken */
    struct record records[];
};

struct ledger {
    ARRAY(struct batch *) batches;
    ARRAY(struct record *) records; /* by number */
    json_t *batch_numbers;          /* by id */
    uint32_t next_payload;
    uint64_t pending_count;
    uint64_t pending_bytes;
};

struct ledger *ledger_create(void);
void ledger_free(struct ledger *ledger);

struct batch *ledger_find(const struct ledger *ledger, const char *id);
uint32_t ledger_new_payloads(struct ledger *ledger, uint32_t count);
/* The time that the pending operations may take on top of any deadline. */
int64_t ledger_allowance_ns(const struct trial *trial);

/* One operation on a buffer of its own, to be adjusted. */
struct post_command ledger_plain_post(enum operation_kind kind, int32_t peer, uint64_t size);
/* Numbers the operations, enters them in the models and sends the command with strand_tell.
 * `id` and `region` may be NULL. */
struct batch *ledger_post(struct strand *strand, int rank, struct post_command post, const char *id,
                          struct region *region);

/* Traffic and `threshold` use tags with the highest usable bit set. Refuses the scenario if a
 * receive that is pending on the rank could take such a message. */
bool ledger_check_high_tags_free(struct strand *strand, int rank);

/* False for a report that fits no operation. */
bool ledger_take_completion(struct trial *trial, const struct completion *completion,
                            const struct contents *contents);
void ledger_take_backlog(struct trial *trial, const struct notice *notice);
/* Its endpoint is going: its operations are abandoned, and those with it are excused. */
void ledger_lose_rank(struct trial *trial, int rank);

static inline bool batch_is_over(const struct batch *batch)
{
    return batch->ended + batch->abandoned == batch->post.count;
}

json_t *batch_results(const struct batch *batch);
/* "receive 'first' of 8 bytes, tag 7", with the number if it is one of several. */
struct phrase record_text(const struct record *record);

#endif
