#include "endpoint.h"

#include "calls.h"
#include "info.h"

#include <rdma/fi_cm.h>
#include <stdlib.h>

struct operation *endpoint_find(const struct endpoint *endpoint, const void *context)
{
    struct operation *operation = TAILQ_FIRST(&endpoint->operations);
    for (; operation; operation = TAILQ_NEXT(operation, link)) {
        bool live = (operation->pending || operation->claimed) && !operation->muted;
        if (live && operation->call.context == context)
            return operation;
    }
    return NULL;
}

ssize_t endpoint_forward_cancel(struct endpoint *endpoint, void *context)
{
    struct operation *operation = endpoint_find(endpoint, context);
    return fi_cancel(endpoint->object.base.fid, operation ? operation : context);
}

static ssize_t cancel(struct fid *fid, void *context)
{
    struct endpoint *endpoint = (struct endpoint *)fid;
    const struct hooks *hooks = endpoint->domain->hooks;
    pthread_mutex_lock(&endpoint->domain->lock);
    ssize_t status = (hooks->cancel ? hooks->cancel : endpoint_forward_cancel)(endpoint, context);
    pthread_mutex_unlock(&endpoint->domain->lock);
    return status;
}

static int get_option(struct fid *fid, int level, int name, void *value, size_t *length)
{
    return fi_getopt(((struct object *)fid)->base.fid, level, name, value, length);
}

static int set_option(struct fid *fid, int level, int name, const void *value, size_t length)
{
    return fi_setopt(((struct object *)fid)->base.fid, level, name, value, length);
}

static int get_name(struct fid *fid, void *name, size_t *length)
{
    return fi_getname(((struct object *)fid)->base.fid, name, length);
}

static int set_name(struct fid *fid, void *name, size_t length)
{
    return fi_setname(((struct object *)fid)->base.fid, name, length);
}

static int bind_endpoint(struct fid *fid, struct fid *other, uint64_t flags)
{
    /* Without its completion, nothing would tell when an operation can be forgotten. */
    if (flags & FI_SELECTIVE_COMPLETION)
        return -FI_ENOSYS;
    int status = object_bind(fid, other, flags);
    struct endpoint *endpoint = (struct endpoint *)fid;
    if (status == 0 && other->fclass == FI_CLASS_AV)
        endpoint->base_addresses = ((struct object *)other)->base.av;
    if (status != 0 || other->fclass != FI_CLASS_CQ)
        return status;
    if (flags & FI_TRANSMIT)
        endpoint->transmit_queue = (struct queue *)other;
    if (flags & FI_RECV)
        endpoint->receive_queue = (struct queue *)other;
    if (endpoint->domain->hooks->queue_bound)
        endpoint->domain->hooks->queue_bound(endpoint);
    return 0;
}

static void free_endpoint(struct endpoint *endpoint)
{
    /* Entries left in the base's queues name operations that are about to be freed. */
    endpoint->object.base.fid = NULL;
    queue_drain(endpoint->transmit_queue);
    queue_drain(endpoint->receive_queue);
    while (!TAILQ_EMPTY(&endpoint->operations))
        operation_free(TAILQ_FIRST(&endpoint->operations));
    if (endpoint->domain->hooks->endpoint_closed)
        endpoint->domain->hooks->endpoint_closed(endpoint);
    free(endpoint->state);
    free(endpoint);
}

static int close_endpoint(struct fid *fid)
{
    struct endpoint *endpoint = (struct endpoint *)fid;
    struct domain *domain = endpoint->domain;
    pthread_mutex_lock(&domain->lock);
    if (domain->hooks->endpoint_closing)
        domain->hooks->endpoint_closing(endpoint);
    int status = fi_close(endpoint->object.base.fid);
    if (status == 0)
        free_endpoint(endpoint);
    pthread_mutex_unlock(&domain->lock);
    return status;
}

static int control_endpoint(struct fid *fid, int command, void *argument)
{
    struct endpoint *endpoint = (struct endpoint *)fid;
    struct domain *domain = endpoint->domain;
    int status = object_control(fid, command, argument);
    if (status != 0 || command != FI_ENABLE || !domain->hooks->endpoint_enabled)
        return status;
    pthread_mutex_lock(&domain->lock);
    status = domain->hooks->endpoint_enabled(endpoint);
    pthread_mutex_unlock(&domain->lock);
    return status;
}

static const struct fi_ops fid_ops = OBJECT_OPS(close_endpoint, bind_endpoint, control_endpoint);

static const struct fi_ops_ep endpoint_ops = {
    .size = sizeof endpoint_ops,
    .cancel = cancel,
    .getopt = get_option,
    .setopt = set_option,
};

static const struct fi_ops_cm naming_ops = {
    .size = sizeof naming_ops,
    .setname = set_name,
    .getname = get_name,
};

int endpoint_open(struct fid_domain *fid, struct fi_info *info, struct fid_ep **result,
                  void *context)
{
    struct domain *domain = (struct domain *)fid;
    struct fi_info *lowered = info_lower(info, domain->hooks, domain->base_name);
    if (!lowered)
        return -FI_ENOMEM;
    struct fid_ep *base;
    int status = fi_endpoint(domain->object.base.domain, lowered, &base, context);
    fi_freeinfo(lowered);
    if (status != 0)
        return status;

    struct endpoint *endpoint = object_allocate(sizeof *endpoint);
    endpoint->object.face.ep = (struct fid_ep){
        .ops = OBJECT_TABLE(endpoint_ops),
        .cm = OBJECT_TABLE(naming_ops),
        .msg = OBJECT_TABLE(calls_untagged),
        .tagged = OBJECT_TABLE(calls_tagged),
        .rma = OBJECT_TABLE(calls_rma),
        .atomic = OBJECT_TABLE(calls_atomic),
    };
    object_init(&endpoint->object, FI_CLASS_EP, &fid_ops, context);
    endpoint->object.base.ep = base;
    endpoint->domain = domain;
    endpoint->transmit_flags = info->tx_attr->op_flags;
    endpoint->receive_flags = info->rx_attr->op_flags;
    endpoint->inject_size = info->tx_attr->inject_size;
    endpoint->transmit_size = info->tx_attr->size;
    endpoint->state = object_allocate(domain->hooks->endpoint_state_size);
    TAILQ_INIT(&endpoint->operations);
    pthread_mutex_lock(&domain->lock);
    endpoint->serial = ++domain->endpoints_opened;
    pthread_mutex_unlock(&domain->lock);
    *result = &endpoint->object.face.ep;
    return 0;
}
