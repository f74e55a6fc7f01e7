#include "matching.h"

#include "fabdiag/model/tags.h"
#include "fabdiag/protocol/watch_page.h"

enum {
    /* A loop that waits makes thousands, even if it sleeps between them. */
    FEWEST_CALLS_TO_WAIT = 100
};

static enum activity activity_of(const struct watched_rank *rank, int64_t threshold_ms)
{
    if (rank->status != PROCESS_RUNNING && rank->status != PROCESS_TERMINATED)
        return ACTIVITY_NONE;
    if (!rank->call_may_block && rank->call_ms >= threshold_ms)
        return ACTIVITY_STUCK;
    if (rank->call_may_block ||
        (rank->calls_per_s >= FEWEST_CALLS_TO_WAIT && rank->quiet_ms < threshold_ms))
        return ACTIVITY_WAITING;
    return rank->quiet_ms < threshold_ms ? ACTIVITY_POLLING : ACTIVITY_QUIET;
}

static int by_number(const void *left, const void *right)
{
    return COMPARE(((const struct watched_rank *)left)->number,
                   ((const struct watched_rank *)right)->number);
}

static int oldest_first(const void *left, const void *right)
{
    const struct pending_operation *a = left;
    const struct pending_operation *b = right;
    return a->has_completed != b->has_completed ? b->has_completed - a->has_completed
           : a->age_ms != b->age_ms             ? COMPARE(b->age_ms, a->age_ms)
           : a->tag != b->tag                   ? COMPARE(a->tag, b->tag)
                                                : COMPARE(a->kind, b->kind);
}

static int by_slot(const void *left, const void *right)
{
    return COMPARE(((const struct receipt_count *)left)->slot,
                   ((const struct receipt_count *)right)->slot);
}

/* Of messages like `send`, how many its peer has taken with receives that named `source`. */
static int64_t count_receipts(const struct pending_operation *send, uint64_t source)
{
    struct receipt_count wanted = {.slot =
                                       watch_page_receipt_slot(source, send->is_tagged, send->tag)};
    const struct receipt_count *found =
        send->peer->receipts.count ? bsearch(&wanted, send->peer->receipts.items,
                                             send->peer->receipts.count, sizeof wanted, by_slot)
                                   : NULL;
    return found ? found->count : 0;
}

/* Adds those of the messages that have completed for their sender, and not been received. */
static void add_unreceived(struct watched_rank *rank, struct pending_operation sent)
{
    if (!sent.peer || !sent.peer->counts_receipts || !sent.own_name || rank->unlisted)
        return;
    sent.count -= count_receipts(&sent, sent.own_name) + count_receipts(&sent, 0);
    ARRAY_EACH(other, rank->pending)
        if (operation_is_message(other->kind) && !other->is_refused &&
            other->peer_name == sent.peer_name && other->is_tagged == sent.is_tagged &&
            other->tag == sent.tag)
            sent.count -= other->count;
    sent.has_completed = true;
    if (sent.count > 0)
        ARRAY_PUSH(rank->pending, sent);
}

static void resolve(const struct watched_job *job, struct watched_rank *owner,
                    struct pending_operation *operation)
{
    operation->owner = owner;
    operation->peer = bsearch(&(struct watched_rank){.number = operation->peer_number},
                              job->ranks.items, job->ranks.count, sizeof *owner, by_number);
}

static void list_operations(const struct watched_job *job, struct watched_rank *rank)
{
    ARRAY_EACH(operation, rank->pending)
        resolve(job, rank, operation);
    ARRAY_EACH(sent, rank->sent) {
        resolve(job, rank, sent);
        add_unreceived(rank, *sent);
    }
    if (rank->pending.count)
        qsort(rank->pending.items, rank->pending.count, sizeof *rank->pending.items, oldest_first);
}

bool receive_allows_source(const struct pending_operation *receive,
                           const struct pending_operation *send)
{
    return (receive->peer_number == ANY_PEER ||
            (receive->peer_name && receive->peer_name == send->own_name)) &&
           (!receive->own_name || receive->own_name == send->peer_name);
}

bool receive_allows_tag(const struct pending_operation *receive,
                        const struct pending_operation *send)
{
    return receive->is_tagged == send->is_tagged &&
           tag_matches(receive->tag, receive->ignore, send->tag, UINT64_MAX);
}

static void match(struct pending_operation *send)
{
    ARRAY_EACH(receive, send->peer->pending) {
        if (!operation_is_receiving(receive->kind) ||
            (!receive->is_multi && receive->matches >= receive->count) ||
            !receive_allows_source(receive, send) || !receive_allows_tag(receive, send))
            continue;
        receive->matches += send->count;
        receive->partner = receive->partner ? receive->partner : send;
        send->partner = receive;
        return;
    }
}

void job_match(struct watched_job *job, int64_t threshold_ms)
{
    if (job->ranks.count)
        qsort(job->ranks.items, job->ranks.count, sizeof *job->ranks.items, by_number);
    ARRAY_EACH(rank, job->ranks) {
        rank->activity = activity_of(rank, threshold_ms);
        if (rank->receipts.count)
            qsort(rank->receipts.items, rank->receipts.count, sizeof *rank->receipts.items,
                  by_slot);
    }
    ARRAY_EACH(rank, job->ranks)
        list_operations(job, rank);
    ARRAY_EACH(rank, job->ranks)
        ARRAY_EACH(operation, rank->pending)
            if (operation_is_message(operation->kind) && operation->peer)
                match(operation);
}

bool rank_is_known(const struct watched_rank *rank)
{
    return rank->status != PROCESS_SILENT && !rank->unlisted && !rank->has_unreported_receives;
}

bool receive_is_standing(const struct pending_operation *operation)
{
    return operation_takes_message(operation->kind) && operation->peer_number == ANY_PEER &&
           !operation->is_tagged;
}
