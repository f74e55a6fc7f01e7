#include "mischief.h"

#include "../wrap/clock.h"
#include "../wrap/region.h"

#include <string.h>
#include <unistd.h>

enum {
    STALL_SECONDS = 120
};

bool mischief_is_send(const struct operation *operation)
{
    return operation->call.direction == FI_SEND && !operation->call.injected;
}

bool mischief_is_receive(const struct operation *operation)
{
    return operation->call.direction == FI_RECV &&
           !(operation->call.flags & (FI_PEEK | FI_DISCARD | FI_MULTI_RECV));
}

bool mischief_is_posted_receive(const struct operation *operation)
{
    return operation && operation->pending && mischief_is_receive(operation);
}

bool mischief_is_failed_send(const struct operation *operation, const struct fi_cq_err_entry *entry)
{
    return mischief_is_send(operation) && entry->err != 0;
}

bool mischief_is_contiguous_send(const struct operation *operation, size_t least)
{
    return mischief_is_send(operation) && operation->iov_count == 1 &&
           operation_length(operation) >= least;
}

void mischief_preempt(struct operation *operation, int error)
{
    const struct call *call = &operation->call;
    uint64_t messaging = call->tagged ? FI_TAGGED : FI_MSG;
    uint64_t remote = call->atomic.element_size ? FI_ATOMIC : FI_RMA;
    struct fi_cq_err_entry entry = {
        .flags = call->direction | (call->direction & (FI_READ | FI_WRITE) ? remote : messaging),
        .tag = call->tag,
        .err = error,
    };
    if (!call->injected)
        operation_report(operation, &entry);
    operation->muted = true;
}

unsigned char *mischief_byte(const struct operation *operation, size_t offset)
{
    const struct iovec *piece = operation->iov;
    for (; offset >= piece->iov_len; piece++)
        offset -= piece->iov_len;
    return (unsigned char *)piece->iov_base + offset;
}

unsigned char *mischief_bounce(struct operation *operation)
{
    unsigned char *copy = object_allocate(operation_length(operation));
    size_t length = 0;
    for (size_t i = 0; i < operation->iov_count; i++) {
        if (operation->iov[i].iov_len > 0)
            memcpy(copy + length, operation->iov[i].iov_base, operation->iov[i].iov_len);
        length += operation->iov[i].iov_len;
    }
    operation->scratch = copy;
    operation->iov[0] = (struct iovec){copy, length};
    operation->descriptors[0] = NULL;
    operation->iov_count = 1;
    return copy;
}

/* The call has long returned, so a refusal can only be told as an error entry. */
static bool try_forward(struct operation *operation)
{
    ssize_t status = operation_forward(operation);
    if (status != 0 && status != -FI_EAGAIN && !operation->muted)
        mischief_preempt(operation, (int)-status);
    return status != -FI_EAGAIN;
}

void mischief_forward_later(struct operation *operation, int64_t delay_us)
{
    operation_defer(operation, delay_us, try_forward);
}

ssize_t mischief_forward_in_order(struct operation *operation)
{
    if (!operation_run_deferred(operation->endpoint->domain, INT64_MAX))
        return -FI_EAGAIN;
    return operation_forward(operation);
}

ssize_t mischief_note_time(struct operation *operation)
{
    operation->note = (uint64_t)clock_now_us();
    return operation_forward(operation);
}

ssize_t mischief_note_cancel(struct endpoint *endpoint, void *context)
{
    struct operation *operation = endpoint_find(endpoint, context);
    if (mischief_is_posted_receive(operation))
        operation->note = true;
    return endpoint_forward_cancel(endpoint, context);
}

void mischief_requeue(struct operation *receive)
{
    struct endpoint *endpoint = receive->endpoint;
    mischief_note_cancel(endpoint, receive->call.context);
    queue_drain(endpoint->receive_queue);
}

void mischief_finish_requeue(struct operation *operation, struct fi_cq_err_entry *entry)
{
    bool withdrawn = operation->note && entry->err == FI_ECANCELED;
    operation->note = false;
    if (!withdrawn || operation_forward(operation) != 0)
        operation_report(operation, entry);
}

void mischief_evict(struct region *region)
{
    if (region && region->object.base.fid && fi_close(region->object.base.fid) == 0)
        region->object.base.fid = NULL;
}

void mischief_stall(void)
{
    for (unsigned left = STALL_SECONDS; left > 0;)
        left = sleep(left);
}
