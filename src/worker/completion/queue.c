/* Completion queues: one for a rank, or one for each direction. */
#include "entry.h"
#include "method.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/proc.h"

#include <inttypes.h>
#include <rdma/fi_eq.h>
#include <unistd.h>

enum {
    ENTRIES_PER_READ = 16
};

static bool open_queues(struct rank *rank, struct trouble *trouble)
{
    const struct open_command *settings = &rank->settings;
    struct fi_cq_attr attributes = {
        .size = settings->options.cq_size,
        .format = FI_CQ_FORMAT_TAGGED,
        .wait_obj = settings->capabilities & CAPABILITY_BLOCKING ? FI_WAIT_UNSPEC : FI_WAIT_NONE,
    };
    struct fid_domain *domain = rank->domain->domain;
    if (!TRY(trouble, rank->recorder, fi_cq_open, domain, &attributes, &rank->transmit_queue, NULL))
        return false;
    rank->receive_queue = rank->transmit_queue;
    return !settings->options.separate_queues || TRY(trouble, rank->recorder, fi_cq_open, domain,
                                                     &attributes, &rank->receive_queue, NULL);
}

static bool bind_queues(struct rank *rank, struct fid_ep *endpoint, struct trouble *trouble)
{
    bool shared = rank->transmit_queue == rank->receive_queue;
    return TRY(trouble, rank->recorder, fi_ep_bind, endpoint, &rank->transmit_queue->fid,
               FI_TRANSMIT | (shared ? FI_RECV : 0)) &&
           (shared ||
            TRY(trouble, rank->recorder, fi_ep_bind, endpoint, &rank->receive_queue->fid, FI_RECV));
}

static bool close_queues(struct rank *rank, struct trouble *trouble)
{
    return (rank->receive_queue == rank->transmit_queue ||
            trouble_close(trouble, rank->recorder, &rank->receive_queue->fid,
                          "the completion queue")) &&
           trouble_close(trouble, rank->recorder, &rank->transmit_queue->fid,
                         "the completion queue");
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
    entry_accept(rank, recorder, entry.op_context,
                 &(struct outcome){entry.err, entry.prov_errno, entry.flags, entry.len, entry.olen,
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
        entry_accept(rank, recorder, entry->op_context,
                     &(struct outcome){.flags = entry->flags,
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

static bool read_queues(struct rank *rank, struct page_thread *recorder)
{
    if (recorder == rank->recorder && rank->has_handed_over)
        entry_take_handed_over(rank);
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

static void block_in_queue(struct rank *rank, const struct command *command)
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

const struct completion_method queue_completion = {open_queues, bind_queues, read_queues,
                                                   block_in_queue, close_queues};
