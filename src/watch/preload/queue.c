/* Completion queues and counters. */
#include "tracking.h"

#include <stdlib.h>

struct queue {
    struct object object;
    TABLE(fi_ops_cq) ops;
    enum fi_cq_format format;
    uint64_t salts[DIRECTION_COUNT];
};

struct counter_object {
    struct object object;
    TABLE(fi_ops_cntr) ops;
    _Atomic uint64_t last_value;
};

static struct queue *queue_of(const struct fid_cq *queue)
{
    return OWNER(struct queue, ops, queue->ops);
}

/* Each format starts like the one before. */
static ssize_t take_entries(struct thread *thread, const struct queue *self, const char *entries,
                            ssize_t count)
{
    static const size_t sizes[] = {
        [FI_CQ_FORMAT_UNSPEC] = sizeof(struct fi_cq_entry),
        [FI_CQ_FORMAT_CONTEXT] = sizeof(struct fi_cq_entry),
        [FI_CQ_FORMAT_MSG] = sizeof(struct fi_cq_msg_entry),
        [FI_CQ_FORMAT_DATA] = sizeof(struct fi_cq_data_entry),
        [FI_CQ_FORMAT_TAGGED] = sizeof(struct fi_cq_tagged_entry),
    };
    for (ssize_t i = 0; thread && i < count; i++) {
        const struct fi_cq_tagged_entry *entry = (const void *)(entries + i * sizes[self->format]);
        struct ending ending = {self->salts, entry->op_context,
                                .has_flags = self->format >= FI_CQ_FORMAT_MSG,
                                .has_tag = self->format == FI_CQ_FORMAT_TAGGED};
        if (ending.has_flags) {
            ending.flags = entry->flags;
            ending.length = entry->len;
        }
        ending.tag = ending.has_tag ? entry->tag : 0;
        /* The provider has chosen the format, so only the first entry's place is known. */
        if (i && self->format == FI_CQ_FORMAT_UNSPEC)
            thread->watched->has_lost_track = true;
        else
            tracking_end(thread, &ending);
    }
    return thread_leave(thread, count);
}

/* Accepts NULL. It is no sign of trouble if this call takes long. */
static struct thread *allow(struct thread *thread, bool to_block)
{
    if (thread)
        atomic_store_explicit(&thread->recorder->allowance_ns, to_block ? INT64_MAX : 0,
                              memory_order_relaxed);
    return thread;
}

static ssize_t read_queue(struct fid_cq *queue, void *entries, size_t count)
{
    struct queue *self = queue_of(queue);
    struct thread *thread = thread_enter(CALL_fi_cq_read);
    return take_entries(thread, self, entries, self->ops.real->read(queue, entries, count));
}

static ssize_t read_from(struct fid_cq *queue, void *entries, size_t count, fi_addr_t *sources)
{
    struct queue *self = queue_of(queue);
    struct thread *thread = thread_enter(CALL_fi_cq_readfrom);
    return take_entries(thread, self, entries,
                        self->ops.real->readfrom(queue, entries, count, sources));
}

static ssize_t await(struct fid_cq *queue, void *entries, size_t count, const void *condition,
                     int timeout)
{
    struct queue *self = queue_of(queue);
    struct thread *thread = allow(thread_enter(CALL_fi_cq_sread), true);
    ssize_t result = self->ops.real->sread(queue, entries, count, condition, timeout);
    return take_entries(allow(thread, false), self, entries, result);
}

static ssize_t await_from(struct fid_cq *queue, void *entries, size_t count, fi_addr_t *sources,
                          const void *condition, int timeout)
{
    struct queue *self = queue_of(queue);
    struct thread *thread = allow(thread_enter(CALL_fi_cq_sreadfrom), true);
    ssize_t result = self->ops.real->sreadfrom(queue, entries, count, sources, condition, timeout);
    return take_entries(allow(thread, false), self, entries, result);
}

static ssize_t read_error(struct fid_cq *queue, struct fi_cq_err_entry *entry, uint64_t flags)
{
    struct thread *thread = thread_enter(CALL_fi_cq_readerr);
    ssize_t result = queue_of(queue)->ops.real->readerr(queue, entry, flags);
    if (thread && result > 0)
        tracking_end(thread,
                     &(struct ending){queue_of(queue)->salts, entry->op_context, abs(entry->err),
                                      true, true, entry->flags, entry->len, entry->tag});
    return thread_leave(thread, result);
}

static void show_queue(struct object *object, struct fid *fid, bool copies)
{
    struct queue *self = (struct queue *)object;
    struct fid_cq *queue = (struct fid_cq *)fid;
    if (!copies) {
        queue->ops = self->ops.real;
        return;
    }
    ADOPT(self->ops, queue->ops);
    REPLACE(self->ops, read, read_queue);
    REPLACE(self->ops, readfrom, read_from);
    REPLACE(self->ops, sread, await);
    REPLACE(self->ops, sreadfrom, await_from);
    REPLACE(self->ops, readerr, read_error);
    INSTALL(self->ops, queue->ops);
}

uint64_t queue_salt(const struct object *queue, enum direction direction)
{
    return ((const struct queue *)queue)->salts[direction];
}

void queue_follow(struct fid_cq *queue, enum fi_cq_format format)
{
    struct queue *self = object_create(sizeof *self);
    if (!self)
        return;
    self->object.show = show_queue;
    self->format = format > FI_CQ_FORMAT_TAGGED ? FI_CQ_FORMAT_UNSPEC : format;
    self->salts[DIRECTION_TRANSMIT] = ((uint64_t)++this_thread.watched->serials * 4 + 1) << 48;
    self->salts[DIRECTION_RECEIVE] =
        self->salts[DIRECTION_TRANSMIT] + ((uint64_t)(self->format >= FI_CQ_FORMAT_MSG) << 49);
    object_follow(&self->object, &queue->fid);
} // NOLINT(clang-analyzer-unix.Malloc): its tables keep it

/* A counter does not say what has completed, but that something has. */
static uint64_t read_counter(struct fid_cntr *counter)
{
    struct counter_object *self = OWNER(struct counter_object, ops, counter->ops);
    struct thread *thread = thread_enter(CALL_fi_cntr_read);
    uint64_t value = self->ops.real->read(counter);
    if (thread && value != page_load(&self->last_value)) {
        self->last_value = value;
        thread->watched->other_progress++;
    }
    thread_leave(thread, 0);
    return value;
}

static int await_counter(struct fid_cntr *counter, uint64_t threshold, int timeout)
{
    struct thread *thread = allow(thread_enter(CALL_fi_cntr_wait), true);
    int result = OWNER(struct counter_object, ops, counter->ops)
                     ->ops.real->wait(counter, threshold, timeout);
    if (thread && !result)
        thread->watched->other_progress++;
    return (int)thread_leave(allow(thread, false), result);
}

static void show_counter(struct object *object, struct fid *fid, bool copies)
{
    struct counter_object *self = (struct counter_object *)object;
    struct fid_cntr *counter = (struct fid_cntr *)fid;
    if (!copies) {
        counter->ops = self->ops.real;
        return;
    }
    ADOPT(self->ops, counter->ops);
    REPLACE(self->ops, read, read_counter);
    REPLACE(self->ops, wait, await_counter);
    INSTALL(self->ops, counter->ops);
}

void counter_follow(struct fid_cntr *counter)
{
    struct counter_object *self = object_create(sizeof *self);
    if (!self)
        return;
    self->object.show = show_counter;
    object_follow(&self->object, &counter->fid);
} // NOLINT(clang-analyzer-unix.Malloc): its tables keep it
