#include "queue.h"

#include "clock.h"
#include "domain.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BATCH = 64,
    POLL_INTERVAL_US = 100
};

struct queued_entry {
    struct fi_cq_err_entry entry;
    STAILQ_ENTRY(queued_entry) link;
};

void queue_push(struct queue *queue, const struct fi_cq_err_entry *entry)
{
    struct queued_entry *queued = object_allocate(sizeof *queued);
    queued->entry = *entry;
    STAILQ_INSERT_TAIL(&queue->entries, queued, link);
    queue->length++;
}

/* Every format is a prefix of the error entry, so a size is all that it takes to convert. */
static void pop(struct queue *queue, void *destination, size_t size)
{
    struct queued_entry *queued = STAILQ_FIRST(&queue->entries);
    memcpy(destination, &queued->entry, size);
    STAILQ_REMOVE_HEAD(&queue->entries, link);
    queue->length--;
    free(queued);
}

static bool error_is_next(const struct queue *queue)
{
    return queue->length > 0 && STAILQ_FIRST(&queue->entries)->entry.err != 0;
}

/* An entry that belongs to no operation, such as a failed inject's, goes through as it is. */
static void accept_entry(struct queue *queue, struct fi_cq_err_entry *entry)
{
    if (tfind(entry->op_context, &queue->domain->operations, object_compare))
        operation_complete(entry->op_context, entry);
    else if (queue->domain->hooks->take_stray)
        queue->domain->hooks->take_stray(queue->domain, entry);
    else
        queue_push(queue, entry);
}

static ssize_t pull_error(struct queue *queue)
{
    struct fi_cq_err_entry entry = {0};
    ssize_t count = fi_cq_readerr(queue->object.base.cq, &entry, 0);
    if (count > 0) {
        if (entry.err == 0)
            entry.err = FI_EOTHER;
        accept_entry(queue, &entry);
    }
    return count;
}

/* Pulling none still drives the base's progress. */
static ssize_t pull(struct queue *queue, size_t wanted)
{
    struct fi_cq_tagged_entry batch[BATCH];
    ssize_t count = fi_cq_read(queue->object.base.cq, batch, wanted < BATCH ? wanted : BATCH);
    if (count == -FI_EAVAIL)
        return pull_error(queue);
    for (ssize_t i = 0; i < count; i++) {
        struct fi_cq_err_entry entry = {0};
        memcpy(&entry, &batch[i], sizeof batch[i]);
        accept_entry(queue, &entry);
    }
    return count;
}

void queue_drain(struct queue *queue)
{
    while (queue && pull(queue, BATCH) > 0)
        continue;
}

static ssize_t read_locked(struct queue *queue, char *buffer, size_t count)
{
    const struct hooks *hooks = queue->domain->hooks;
    int refusal = hooks->reading ? hooks->reading(queue->domain, count) : 0;
    if (refusal != 0)
        return refusal;
    operation_run_deferred(queue->domain, clock_now_us());
    /* No more than was asked for, so that the base's queue fills as it would unwrapped. */
    ssize_t status = pull(queue, count > queue->length ? count - queue->length : 0);
    if (queue->length == 0)
        return status > 0 ? -FI_EAGAIN : status;
    if (error_is_next(queue))
        return -FI_EAVAIL;
    size_t taken = 0;
    for (; taken < count && queue->length > 0 && !error_is_next(queue); taken++)
        pop(queue, buffer + taken * queue->entry_size, queue->entry_size);
    return (ssize_t)taken;
}

static ssize_t read_entries(struct fid_cq *fid, void *buffer, size_t count)
{
    struct queue *queue = (struct queue *)fid;
    pthread_mutex_lock(&queue->domain->lock);
    ssize_t status = read_locked(queue, buffer, count);
    pthread_mutex_unlock(&queue->domain->lock);
    return status;
}

/* It polls: asleep in the base, it would miss entries that a hook or another thread puts here. */
static ssize_t await_entries(struct fid_cq *fid, void *buffer, size_t count, const void *condition,
                             int timeout_ms)
{
    (void)condition;
    struct queue *queue = (struct queue *)fid;
    struct domain *domain = queue->domain;
    if (domain->hooks->adjust_timeout_ms)
        timeout_ms = domain->hooks->adjust_timeout_ms(timeout_ms);
    int64_t deadline_us = timeout_ms < 0 ? INT64_MAX : clock_now_us() + timeout_ms * INT64_C(1000);

    pthread_mutex_lock(&domain->lock);
    ssize_t status = read_locked(queue, buffer, count);
    queue->sleepers++;
    while (status == -FI_EAGAIN && clock_now_us() < deadline_us) {
        pthread_mutex_unlock(&domain->lock);
        usleep(POLL_INTERVAL_US);
        pthread_mutex_lock(&domain->lock);
        status = read_locked(queue, buffer, count);
    }
    queue->sleepers--;
    pthread_mutex_unlock(&domain->lock);
    return status;
}

static ssize_t read_error(struct fid_cq *fid, struct fi_cq_err_entry *entry, uint64_t flags)
{
    (void)flags;
    struct queue *queue = (struct queue *)fid;
    pthread_mutex_lock(&queue->domain->lock);
    if (queue->length == 0)
        pull_error(queue);
    bool found = error_is_next(queue);
    if (found) {
        /* The base's err_data lasted only until its next read, so there is none to pass on. */
        pop(queue, entry, offsetof(struct fi_cq_err_entry, err_data));
        if (entry->err_data_size == 0)
            entry->err_data = NULL;
        entry->err_data_size = 0;
    }
    pthread_mutex_unlock(&queue->domain->lock);
    return found ? 1 : -FI_EAGAIN;
}

static const char *describe_error(struct fid_cq *fid, int code, const void *data, char *text,
                                  size_t length)
{
    return fi_cq_strerror(((struct object *)fid)->base.cq, code, data, text, length);
}

static int close_queue(struct fid *fid)
{
    struct queue *queue = (struct queue *)fid;
    int status = fi_close(queue->object.base.fid);
    if (status != 0)
        return status;
    for (struct queued_entry *next, *queued = STAILQ_FIRST(&queue->entries); queued;
         queued = next) {
        next = STAILQ_NEXT(queued, link);
        free(queued);
    }
    free(queue);
    return 0;
}

static const struct fi_ops fid_ops = OBJECT_OPS(close_queue, object_bind, object_control);

const struct fi_ops_cq queue_functions = {
    .size = sizeof queue_functions,
    .read = read_entries,
    .readerr = read_error,
    .sread = await_entries,
    .strerror = describe_error,
};

static const size_t entry_sizes[] = {
    [FI_CQ_FORMAT_UNSPEC] = sizeof(struct fi_cq_entry),
    [FI_CQ_FORMAT_CONTEXT] = sizeof(struct fi_cq_entry),
    [FI_CQ_FORMAT_MSG] = sizeof(struct fi_cq_msg_entry),
    [FI_CQ_FORMAT_DATA] = sizeof(struct fi_cq_data_entry),
    [FI_CQ_FORMAT_TAGGED] = sizeof(struct fi_cq_tagged_entry),
};

int queue_open(struct fid_domain *fid, struct fi_cq_attr *attributes, struct fid_cq **result,
               void *context)
{
    if (attributes->format > FI_CQ_FORMAT_TAGGED)
        return -FI_EINVAL;
    struct domain *domain = (struct domain *)fid;
    struct fi_cq_attr lowered = *attributes;
    lowered.format = FI_CQ_FORMAT_TAGGED;
    struct fid_cq *base;
    int status = fi_cq_open(domain->object.base.domain, &lowered, &base, context);
    if (status != 0)
        return status;

    struct queue *queue = object_allocate(sizeof *queue);
    object_init(&queue->object, FI_CLASS_CQ, &fid_ops, context);
    queue->object.face.cq.ops = OBJECT_TABLE(queue_functions);
    queue->object.base.cq = base;
    queue->domain = domain;
    queue->entry_size = entry_sizes[attributes->format];
    STAILQ_INIT(&queue->entries);
    *result = &queue->object.face.cq;
    return 0;
}
