/* Completion queues and counters. */
#include "times.h"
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

static struct object *take_into_use(const struct fid *fid)
{
    struct object *object = OWNER(struct object, base, fid->ops);
    if (!atomic_load_explicit(&object->is_in_use, memory_order_relaxed))
        object->is_in_use = true;
    return object;
}

static struct queue *queue_of(const struct fid_cq *queue)
{
    return (struct queue *)take_into_use(&queue->fid);
}

static inline ssize_t take_entries(struct thread *thread, const struct queue *self,
                                   const void *entries, ssize_t count)
{
    if (!thread)
        return count;
    if (count > 0)
        tracking_end_all(thread, self->salts, self->format, entries, (size_t)count);
    else
        times_leave_fabric(thread, true, false);
    return thread_leave(thread, count);
}

/* Accepts NULL. It is no sign of trouble if this call takes long. */
static struct thread *allow(struct thread *thread, bool to_block)
{
    if (!thread)
        return NULL;
    if (to_block)
        times_enter_fabric(thread);
    else
        times_leave_fabric(thread, false, false);
    atomic_store_explicit(&thread->recorder->allowance_ns, to_block ? INT64_MAX : 0,
                          memory_order_relaxed);
    return thread;
}

static ssize_t read_queue(struct fid_cq *queue, void *entries, size_t count)
{
    struct queue *self = queue_of(queue);
    struct thread *thread = times_enter_fabric(thread_enter(CALL_fi_cq_read));
    return take_entries(thread, self, entries, self->ops.real->read(queue, entries, count));
}

static ssize_t read_from(struct fid_cq *queue, void *entries, size_t count, fi_addr_t *sources)
{
    struct queue *self = queue_of(queue);
    struct thread *thread = times_enter_fabric(thread_enter(CALL_fi_cq_readfrom));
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

static bool queue_has_copies(const struct object *object)
{
    return ((const struct fid_cq *)object->fid)->ops == &((const struct queue *)object)->ops.copy;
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
    self->object.has_copies = queue_has_copies;
    self->format = format > FI_CQ_FORMAT_TAGGED ? FI_CQ_FORMAT_UNSPEC : format;
    self->salts[DIRECTION_TRANSMIT] = ((uint64_t)++this_thread.watched->serials * 4 + 1) << 48;
    self->salts[DIRECTION_RECEIVE] =
        self->salts[DIRECTION_TRANSMIT] + ((uint64_t)(self->format >= FI_CQ_FORMAT_MSG) << 49);
    object_follow(&self->object, &queue->fid);
} // NOLINT(clang-analyzer-unix.Malloc): its tables keep it

static struct counter_object *counter_of(const struct fid_cntr *counter)
{
    return (struct counter_object *)take_into_use(&counter->fid);
}

/* A counter does not say what has completed, but that something has. */
static uint64_t read_counter(struct fid_cntr *counter)
{
    struct counter_object *self = counter_of(counter);
    struct thread *thread = times_enter_fabric(thread_enter(CALL_fi_cntr_read));
    uint64_t value = self->ops.real->read(counter);
    bool is_new = value != page_load(&self->last_value);
    if (thread)
        times_leave_fabric(thread, !is_new, false);
    if (thread && is_new) {
        self->last_value = value;
        thread->watched->other_progress++;
    }
    thread_leave(thread, 0);
    return value;
}

static int await_counter(struct fid_cntr *counter, uint64_t threshold, int timeout)
{
    struct thread *thread = allow(thread_enter(CALL_fi_cntr_wait), true);
    int result = counter_of(counter)->ops.real->wait(counter, threshold, timeout);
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

static bool counter_has_copies(const struct object *object)
{
    return ((const struct fid_cntr *)object->fid)->ops ==
           &((const struct counter_object *)object)->ops.copy;
}

void counter_follow(struct fid_cntr *counter)
{
    struct counter_object *self = object_create(sizeof *self);
    if (!self)
        return;
    self->object.show = show_counter;
    self->object.has_copies = counter_has_copies;
    object_follow(&self->object, &counter->fid);
} // NOLINT(clang-analyzer-unix.Malloc): its tables keep it
