#include "operation.h"

#include "clock.h"
#include "endpoint.h"

#include <search.h>
#include <stdlib.h>

static struct operation *create(struct endpoint *endpoint)
{
    struct operation *operation = object_allocate(sizeof *operation);
    if (!tsearch(operation, &endpoint->domain->operations, object_compare)) {
        free(operation);
        return NULL;
    }
    operation->endpoint = endpoint;
    TAILQ_INSERT_TAIL(&endpoint->operations, operation, link);
    return operation;
}

void operation_free(struct operation *operation)
{
    struct domain *domain = operation->endpoint->domain;
    if (domain->hooks->operation_freeing)
        domain->hooks->operation_freeing(operation);
    if (operation->deferred_action)
        TAILQ_REMOVE(&domain->deferred, operation, deferred_link);
    TAILQ_REMOVE(&operation->endpoint->operations, operation, link);
    tdelete(operation, &domain->operations, object_compare);
    free(operation->scratch);
    free(operation);
}

static void free_if_unused(struct operation *operation)
{
    if (operation->holds == 0 && !operation->pending && !operation->claimed &&
        !operation->deferred_action)
        operation_free(operation);
}

static void release(struct operation *operation)
{
    operation->holds--;
    free_if_unused(operation);
}

/* A claim must reach the base with the context of its peek. */
static struct operation *continue_or_create(struct endpoint *endpoint, const struct call *call)
{
    if (call->direction == FI_RECV && (call->flags & (FI_PEEK | FI_CLAIM)) == FI_CLAIM) {
        struct operation *peek = endpoint_find(endpoint, call->context);
        if (peek && peek->claimed)
            return peek;
    }
    return create(endpoint);
}

static void adopt_call(struct operation *operation, const struct call *call)
{
    const struct endpoint *endpoint = operation->endpoint;
    operation->call = *call;
    if (call->default_flags)
        operation->call.flags |=
            call->direction == FI_RECV ? endpoint->receive_flags : endpoint->transmit_flags;
    /* A peek or a discard may come with a count and no array. */
    operation->iov_count = call->iov ? call->iov_count : 0;
    for (size_t i = 0; i < operation->iov_count; i++) {
        operation->iov[i] = call->iov[i];
        operation->descriptors[i] = call->descriptors ? call->descriptors[i] : NULL;
    }
}

static ssize_t post_locked(struct endpoint *endpoint, const struct call *call)
{
    struct operation *operation = continue_or_create(endpoint, call);
    if (!operation)
        return -FI_ENOMEM;
    adopt_call(operation, call);
    const struct hooks *hooks = endpoint->domain->hooks;
    bool is_claim = operation->claimed;
    operation->holds++;
    ssize_t status = (hooks->post ? hooks->post : operation_forward)(operation);
    if (is_claim && status == 0)
        operation->claimed = false;
    release(operation);
    return status;
}

ssize_t operation_post(struct fid_ep *fid, const struct call *call)
{
    if (call->iov_count > OPERATION_IOV_LIMIT)
        return -FI_EINVAL;
    struct endpoint *endpoint = (struct endpoint *)fid;
    pthread_mutex_lock(&endpoint->domain->lock);
    ssize_t status = post_locked(endpoint, call);
    pthread_mutex_unlock(&endpoint->domain->lock);
    return status;
}

static void retire(struct operation *operation)
{
    struct endpoint *endpoint = operation->endpoint;
    struct operation **slot =
        &endpoint->retired[endpoint->retired_count++ % ENDPOINT_RETIRED_LIMIT];
    if (*slot)
        release(*slot);
    operation->holds++;
    *slot = operation;
}

static void note_progress(struct operation *operation, const struct fi_cq_err_entry *entry)
{
    uint64_t flags = operation->call.direction == FI_RECV ? operation->call.flags : 0;
    if (!(flags & FI_MULTI_RECV)) {
        operation->pending = false;
        operation->claimed =
            entry->err == 0 && (flags & (FI_PEEK | FI_CLAIM | FI_DISCARD)) == (FI_PEEK | FI_CLAIM);
    } else if (operation->pending &&
               ((entry->flags & FI_MULTI_RECV) || entry->err == FI_ECANCELED)) {
        operation->pending = false;
        retire(operation);
    }
}

void operation_complete(struct operation *operation, struct fi_cq_err_entry *entry)
{
    const struct hooks *hooks = operation->endpoint->domain->hooks;
    operation->holds++;
    note_progress(operation, entry);
    if (!operation->muted)
        (hooks->complete ? hooks->complete : operation_report)(operation, entry);
    release(operation);
}

struct queue *operation_queue(const struct operation *operation)
{
    const struct endpoint *endpoint = operation->endpoint;
    return operation->call.direction == FI_RECV ? endpoint->receive_queue
                                                : endpoint->transmit_queue;
}

void operation_report(struct operation *operation, struct fi_cq_err_entry *entry)
{
    entry->op_context = operation->call.context;
    queue_push(operation_queue(operation), entry);
}

size_t operation_length(const struct operation *operation)
{
    size_t length = 0;
    for (size_t i = 0; i < operation->iov_count; i++)
        length += operation->iov[i].iov_len;
    return length;
}

void operation_defer(struct operation *operation, int64_t delay_us, operation_action *action)
{
    operation->deferred_action = action;
    operation->due_us = clock_now_us() + delay_us;
    TAILQ_INSERT_TAIL(&operation->endpoint->domain->deferred, operation, deferred_link);
}

bool operation_run_deferred(struct domain *domain, int64_t now_us)
{
    struct operation *operation = TAILQ_FIRST(&domain->deferred);
    while (operation && operation->due_us <= now_us && operation->deferred_action(operation)) {
        struct operation *next = TAILQ_NEXT(operation, deferred_link);
        TAILQ_REMOVE(&domain->deferred, operation, deferred_link);
        operation->deferred_action = NULL;
        free_if_unused(operation);
        operation = next;
    }
    return operation == NULL;
}
