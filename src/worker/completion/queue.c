#include "queue.h"

#include "../operation/posting.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/proc.h"

#include <inttypes.h>
#include <rdma/fi_eq.h>
#include <unistd.h>

enum {
    ENTRIES_PER_READ = 16
};

/* Providers may add flags: sockets puts FI_MSG on tagged completions. */
static uint64_t required_flags(const struct transfer *transfer, const struct outcome *outcome)
{
    bool only_releases =
        transfer->flags & FI_MULTI_RECV && outcome->flags & FI_MULTI_RECV && outcome->length == 0;
    if (transfer->kind == OPERATION_READ || transfer->kind == OPERATION_WRITE)
        return FI_RMA | (transfer->kind == OPERATION_READ ? FI_READ : FI_WRITE);
    if (transfer->flags & FI_DISCARD || only_releases)
        return 0;
    return (transfer->tagged ? FI_TAGGED : FI_MSG) |
           (transfer->kind == OPERATION_SEND ? FI_SEND : FI_RECV);
}

static void refuse_context(struct rank *rank, const void *context, const struct outcome *outcome)
{
    /* fi_cq(3) allows it for an inject, and for trouble that belongs to no operation. */
    if (!context && outcome->status && (rank->has_injected || !(outcome->flags & FI_SEND))) {
        report_observation(rank, "error-without-context", outcome->status);
        return;
    }
    report_violation(rank, FAILURE_WRONG_RESULT, 0,
                     "a completion (%s) came with %s context, which belongs to no operation",
                     status_name(outcome->status).text, context ? "an unknown" : "a null");
}

static bool check_entry(struct rank *rank, const struct operation *operation,
                        const struct outcome *outcome)
{
    const struct transfer *transfer = &operation->transfer;
    int state = atomic_load_explicit(&operation->state, memory_order_acquire);
    uint64_t missing = outcome->status ? 0 : required_flags(transfer, outcome) & ~outcome->flags;
    if (state != OPERATION_POSTED)
        report_violation(rank, FAILURE_WRONG_RESULT, transfer->line, "the %s completed %s (%s)",
                         operation_describe(operation).text,
                         state == OPERATION_ENDED ? "a second time"
                                                  : "without having been accepted",
                         status_name(outcome->status).text);
    else if (missing)
        report_violation(rank, FAILURE_WRONG_RESULT, transfer->line,
                         "the completion of the %s lacks the flags %s",
                         operation_describe(operation).text,
                         fi_tostr(&missing, FI_TYPE_CQ_EVENT_FLAGS));
    return state == OPERATION_POSTED && !missing;
}

static void hand_over(struct rank *rank, struct operation *operation, struct outcome outcome)
{
    pthread_mutex_lock(&rank->lock);
    ARRAY_PUSH(rank->handed_over, (struct handed_over){operation, outcome});
    rank->has_handed_over = true;
    pthread_mutex_unlock(&rank->lock);
}

static void deliver(struct rank *rank, struct page_thread *recorder, struct operation *operation,
                    struct outcome outcome)
{
    if (operation->posting && recorder != rank->recorder) {
        hand_over(rank, operation, outcome);
        return;
    }
    if (!check_entry(rank, operation, &outcome))
        return;
    if (operation->transfer.kind == OPERATION_RECV)
        outcome.length -= SMALLER(outcome.length, prefix_size(rank));
    if (operation->transfer.kind == OPERATION_RECV && !outcome.status)
        page_count(recorder, COUNTER_BYTES_RECEIVED, operation->transfer.counterpart,
                   outcome.length);
    if (operation->posting) {
        posting_complete(rank, operation, &outcome);
        return;
    }
    operation_count_end(recorder, operation, outcome.status);
    operation->outcome = outcome;
    atomic_store_explicit(&operation->state, OPERATION_ENDED, memory_order_release);
}

static void accept_entry(struct rank *rank, struct page_thread *recorder, const void *context,
                         struct outcome outcome)
{
    struct operation *operation = operation_from_context(rank, context);
    if (operation)
        deliver(rank, recorder, operation, outcome);
    else
        refuse_context(rank, context, &outcome);
}

static void read_error(struct rank *rank, struct page_thread *recorder, struct fid_cq *queue)
{
    struct fi_cq_err_entry entry = {0};
    ssize_t result = WATCHED(recorder, fi_cq_readerr, queue, &entry, 0);
    if (result == -FI_EAGAIN && rank->settings.capabilities & CAPABILITY_THREADS)
        return; /* another thread was quicker */
    if (result != 1 || entry.err == 0) {
        report_violation(rank, FAILURE_WRONG_RESULT, 0,
                         "after -FI_EAVAIL, fi_cq_readerr returned %s",
                         result == 1  ? "an entry whose err is 0"
                         : result < 0 ? status_name((int)result).text
                                      : "neither 1 nor an error");
        return;
    }
    if (rank->provider.exhaustion_looks_cancelled && entry.err == FI_ECANCELED &&
        entry.prov_errno < 0)
        entry.err = STATUS_EXHAUSTED;
    accept_entry(rank, recorder, entry.op_context,
                 (struct outcome){entry.err, entry.prov_errno, entry.flags, entry.len, entry.olen,
                                  entry.buf, entry.tag, entry.data});
}

static bool accept_result(struct rank *rank, struct page_thread *recorder, struct fid_cq *queue,
                          const struct fi_cq_tagged_entry *entries, ssize_t result)
{
    if (result == -FI_EAGAIN || result == 0)
        return false;
    if (result == -FI_EAVAIL) {
        read_error(rank, recorder, queue);
        return true;
    }
    if (result < 0 || result > ENTRIES_PER_READ) {
        report_violation(rank, FAILURE_WRONG_RESULT, 0, "reading the completion queue returned %s",
                         result < 0 ? status_name((int)result).text : "more entries than fit");
        rank->transmit_paused = rank->receive_paused = true;
        return false;
    }
    for (const struct fi_cq_tagged_entry *entry = entries; entry < entries + result; entry++)
        accept_entry(rank, recorder, entry->op_context,
                     (struct outcome){.flags = entry->flags,
                                      .length = entry->len,
                                      .buffer = entry->buf,
                                      .tag = entry->tag,
                                      .data = entry->data});
    return true;
}

static bool read_queue(struct rank *rank, struct page_thread *recorder, struct fid_cq *queue)
{
    struct fi_cq_tagged_entry entries[ENTRIES_PER_READ];
    ssize_t result = WATCHED(recorder, fi_cq_read, queue, entries, ENTRIES_PER_READ);
    return accept_result(rank, recorder, queue, entries, result);
}

static void take_handed_over(struct rank *rank)
{
    pthread_mutex_lock(&rank->lock);
    struct handed_over *items = rank->handed_over.items;
    size_t count = rank->handed_over.count;
    rank->handed_over.items = NULL;
    rank->handed_over.count = rank->handed_over.capacity = 0;
    rank->has_handed_over = false;
    pthread_mutex_unlock(&rank->lock);
    for (size_t i = 0; i < count; i++)
        deliver(rank, rank->recorder, items[i].operation, items[i].outcome);
    free(items);
}

bool queue_progress(struct rank *rank, struct page_thread *recorder)
{
    if (recorder == rank->recorder && rank->has_handed_over)
        take_handed_over(rank);
    bool found = !rank->transmit_paused && read_queue(rank, recorder, rank->transmit_queue);
    if (!rank->receive_paused && rank->receive_queue != rank->transmit_queue)
        found = read_queue(rank, recorder, rank->receive_queue) || found;
    return found;
}

static bool sleep_in_queue(struct rank *rank, struct fid_cq *queue, int64_t timeout_ns,
                           int64_t *wrong_codes, struct trouble *trouble)
{
    struct fi_cq_tagged_entry entries[ENTRIES_PER_READ];
    int timeout_ms = (int)SMALLER((timeout_ns + MILLISECOND - 1) / MILLISECOND, INT32_MAX);
    rank->recorder->allowance_ns = timeout_ns;
    ssize_t result =
        WATCHED(rank->recorder, fi_cq_sread, queue, entries, ENTRIES_PER_READ, NULL, timeout_ms);
    rank->recorder->allowance_ns = 0;
    /* fi_cq(3) wants FI_EAGAIN, but the meaning is plain, so the scenario is left to judge it. */
    *wrong_codes += result == -FI_ETIMEDOUT;
    if (result == -FI_EINTR || result == -FI_ETIMEDOUT)
        return false;
    if (result < 0 && result != -FI_EAGAIN && result != -FI_EAVAIL)
        return !trouble_check(trouble, "fi_cq_sread", result);
    return accept_result(rank, rank->recorder, queue, entries, result);
}

void queue_block(struct rank *rank, const struct command *command)
{
    const struct block_command *block = &command->block;
    struct fid_cq *queue = block->receiving ? rank->receive_queue : rank->transmit_queue;
    /* An operation that is still being refused needs calls, not sleep. */
    bool ended = rank->completions_reported > block->completions_seen || rank->waiting_count ||
                 !rank->endpoint;
    int64_t waited_before = proc_cpu_wait_ns(getpid(), getpid());
    int64_t start = clock_now_ns();
    int64_t elapsed = 0;
    int64_t early = 0;
    int64_t wrong_codes = 0;
    int64_t calls = 0;
    struct trouble trouble = {0};
    for (; !ended && (calls == 0 || elapsed < block->timeout_ns); calls++) {
        ended = sleep_in_queue(rank, queue, block->timeout_ns - elapsed, &wrong_codes, &trouble);
        elapsed = clock_now_ns() - start;
        if (calls == 0 && !ended)
            early = LARGER(block->timeout_ns - elapsed, 0);
    }
    if (trouble.status) {
        report_done(rank, command->ticket, &trouble);
        return;
    }
    int64_t starved = proc_cpu_wait_ns(getpid(), getpid()) - waited_before;
    json_t *results = json_object();
    json_set_integer(results, "etimedout", wrong_codes);
    json_set_integer(results, "early_ns", early);
    json_set_integer(results, "late_ns", LARGER(elapsed - starved - block->timeout_ns, 0));
    json_object_set_new(
        results, "expired",
        json_boolean(calls && elapsed >= block->timeout_ns - block->timeout_ns / 20));
    report_answer(rank, command->ticket, (struct answer){0}, results);
}
