#include "matching.h"

#include "fabdiag/model/tags.h"
#include "fabdiag/protocol/watch_page.h"

enum {
    /* A loop that waits makes thousands, even if it sleeps between them. */
    FEWEST_CALLS_TO_WAIT = 100
};

static enum activity activity_of(const struct watched_rank *rank, int64_t threshold_ms,
                                 int64_t stuck_ms)
{
    if (rank->status != PROCESS_RUNNING && rank->status != PROCESS_TERMINATED)
        return ACTIVITY_NONE;
    if (!rank->call_may_block && rank->call_ms >= stuck_ms)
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

static int64_t count_with(const struct watched_rank *rank, int peer, bool of_sent)
{
    int64_t count = 0;
    ARRAY_EACH(each, rank->messages.peers)
        if (each->peer_number == peer)
            count += of_sent ? each->sent : each->received;
    return count;
}

/* Receipts by tag may be too many, and sendings too few, so they prove only that it is missing. */
static bool is_unreceived(const struct pending_operation *send)
{
    int64_t sent = send->count;
    ARRAY_EACH(total, send->owner->sent)
        if (total->peer_name == send->peer_name && total->own_name == send->own_name &&
            total->is_tagged == send->is_tagged && total->tag == send->tag)
            sent = total->count;
    return send->peer->counts_receipts &&
           sent > (send->own_name ? count_receipts(send, send->own_name) : 0) +
                      count_receipts(send, 0);
}

/* If fewer are missing at the peer than are outstanding here, it has taken some of those. */
static bool is_received(const struct pending_operation *send)
{
    int64_t outstanding = 0;
    ARRAY_EACH(other, send->owner->pending)
        if (operation_is_message(other->kind) && other->peer == send->peer && !other->is_refused &&
            !other->has_completed)
            outstanding += other->count;
    int64_t sent = count_with(send->owner, send->peer->number, true);
    return sent && sent - count_with(send->peer, send->owner->number, false) < outstanding;
}

static enum delivery delivery_of(const struct pending_operation *send)
{
    if (send->is_refused)
        return DELIVERY_UNKNOWN;
    if (send->has_completed || is_unreceived(send))
        return DELIVERY_UNRECEIVED;
    return is_received(send) ? DELIVERY_RECEIVED : DELIVERY_UNKNOWN;
}

struct watched_rank *job_find_rank(const struct watched_job *job, int number)
{
    return bsearch(&(struct watched_rank){.number = number}, job->ranks.items, job->ranks.count,
                   sizeof *job->ranks.items, by_number);
}

static void resolve(const struct watched_job *job, struct watched_rank *owner,
                    struct pending_operation *operation)
{
    operation->owner = owner;
    operation->peer = job_find_rank(job, operation->peer_number);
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
    send->delivery = delivery_of(send);
    ARRAY_EACH(receive, send->peer->pending) {
        if (send->delivery == DELIVERY_RECEIVED || !operation_is_receiving(receive->kind) ||
            (!receive->is_multi && receive->matches >= receive->count) ||
            !receive_allows_source(receive, send) || !receive_allows_tag(receive, send))
            continue;
        receive->matches += send->count;
        receive->partner = receive->partner ? receive->partner : send;
        send->partner = receive;
        return;
    }
}

static void find_shared_nodes(struct watched_job *job)
{
    json_t *counts = json_object();
    ARRAY_EACH(rank, job->ranks)
        json_add_integer(counts, rank->host, 1);
    ARRAY_EACH(rank, job->ranks)
        rank->shares_node = json_get_integer(counts, rank->host) > 1;
    json_decref(counts);
}

void job_match(struct watched_job *job, int64_t threshold_ms, int64_t stuck_ms)
{
    if (job->ranks.count)
        qsort(job->ranks.items, job->ranks.count, sizeof *job->ranks.items, by_number);
    ARRAY_EACH(rank, job->ranks) {
        rank->activity = activity_of(rank, threshold_ms, stuck_ms);
        if (rank->receipts.count)
            qsort(rank->receipts.items, rank->receipts.count, sizeof *rank->receipts.items,
                  by_slot);
    }
    find_shared_nodes(job);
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

bool rank_is_alive(const struct watched_rank *rank)
{
    return rank->activity != ACTIVITY_NONE || rank->status == PROCESS_STOPPED;
}

bool operation_is_wait(const struct pending_operation *operation)
{
    if (operation->has_completed || !rank_is_alive(operation->owner))
        return false;
    ARRAY_EACH(other, operation->owner->pending)
        if (receive_is_standing(operation) && !receive_is_standing(other) && !other->has_completed)
            return false;
    return !receive_is_standing(operation) ||
           (operation->owner->activity == ACTIVITY_WAITING && !operation->is_multi);
}

bool rank_has_wait(const struct watched_rank *rank)
{
    ARRAY_EACH(operation, rank->pending)
        if (operation_is_wait(operation))
            return true;
    return false;
}

bool operation_is_internal(const struct pending_operation *operation)
{
    return operation->tag & ~operation->ignore & operation->owner->scheme.internal_bit;
}

/* Then it is not the program's receives that it waits for. */
static bool is_in_collective(const struct watched_rank *rank)
{
    return rank->mpi.call.role == MPI_ROLE_COLLECTIVE || rank->mpi.call.role == MPI_ROLE_WINDOW;
}

const char *send_near_miss(const struct pending_operation *send)
{
    const char *nearest = NULL;
    if (!operation_is_message(send->kind) || send->partner ||
        send->delivery != DELIVERY_UNRECEIVED || operation_is_internal(send) ||
        !rank_is_known(send->peer) || is_in_collective(send->peer))
        return NULL;
    ARRAY_EACH(receive, send->peer->pending) {
        if (!operation_is_receiving(receive->kind) || receive->partner ||
            !operation_is_wait(receive) || operation_is_internal(receive))
            continue;
        bool own_tag_fits =
            tag_matches(receive->tag, receive->ignore, send->tag, send->owner->scheme.own_bits);
        if (receive_allows_source(receive, send) && !receive_allows_tag(receive, send))
            return receive->is_tagged != send->is_tagged ? "only one of the two is tagged"
                   : own_tag_fits                        ? "only the communicator differs"
                                                         : "only the tag differs";
        if (receive_allows_tag(receive, send) && !receive_allows_source(receive, send))
            nearest = receive->own_name && receive->own_name != send->peer_name
                          ? "only the endpoint differs"
                          : "only the source differs";
    }
    return nearest;
}
