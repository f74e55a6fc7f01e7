/* What all objects share, and the two that open the others: the fabric and the domain. */
#include "objects.h"

#include "fabdiag/util/memory.h"

#include <stdio.h>
#include <string.h>

struct fabric {
    struct object object;
    TABLE(fi_ops_fabric) ops;
};

struct domain {
    struct object object;
    TABLE(fi_ops_domain) ops;
    TABLE(fi_ops_mr) regions;
    uint32_t address_format;
};

void table_copy(void *copy, const void *real, size_t least_size)
{
    size_t size = 0; /* every table starts with its own, though some providers get it wrong */
    if (!real)
        return;
    memcpy(&size, real, sizeof size);
    memcpy(copy, real, SMALLER(LARGER(size, least_size), TABLE_ROOM));
}

void *object_create(size_t size)
{
    struct object *object = calloc(1, size);
    if (object)
        object->holders = 1;
    return object;
}

void object_release(struct object *object)
{
    if (object && --object->holders == 0)
        free(object);
}

static int close_object(struct fid *fid)
{
    struct object *self = OWNER(struct object, base, fid->ops);
    struct thread *thread = thread_enter(CALL_fi_close);
    fid->ops = self->base.real;
    self->show(self, fid, false);
    int result = fid->ops->close(fid);
    if (result) {
        object_follow(self, fid);
        return (int)thread_leave(thread, result);
    }
    if (thread && self->after_close)
        self->after_close(self, thread);
    self->fid = NULL;
    object_release(self);
    return (int)thread_leave(thread, result);
}

void object_follow(struct object *object, struct fid *fid)
{
    object->fid = fid;
    ADOPT(object->base, fid->ops);
    REPLACE(object->base, close, close_object);
    object->show(object, fid, true);
    INSTALL(object->base, fid->ops);
}

struct object *object_of(const struct fid *fid)
{
    return fid && fid->ops && fid->ops->close == close_object ? OWNER(struct object, base, fid->ops)
                                                              : NULL;
}

static struct domain *domain_of(const struct fid *fid)
{
    return OWNER(struct domain, object, fid->ops);
}

static int open_vector(struct fid_domain *domain, struct fi_av_attr *attributes,
                       struct fid_av **vector, void *context)
{
    struct domain *self = domain_of(&domain->fid);
    struct thread *thread = thread_enter(CALL_fi_av_open);
    int result = self->ops.real->av_open(domain, attributes, vector, context);
    if (thread && !result)
        vector_follow(*vector, attributes, self->address_format);
    return (int)thread_leave(thread, result);
}

static int open_queue(struct fid_domain *domain, struct fi_cq_attr *attributes,
                      struct fid_cq **queue, void *context)
{
    struct thread *thread = thread_enter(CALL_fi_cq_open);
    int result = domain_of(&domain->fid)->ops.real->cq_open(domain, attributes, queue, context);
    if (thread && !result)
        queue_follow(*queue, attributes ? attributes->format : FI_CQ_FORMAT_UNSPEC);
    return (int)thread_leave(thread, result);
}

static int open_counter(struct fid_domain *domain, struct fi_cntr_attr *attributes,
                        struct fid_cntr **counter, void *context)
{
    struct thread *thread = thread_enter(CALL_fi_cntr_open);
    int result = domain_of(&domain->fid)->ops.real->cntr_open(domain, attributes, counter, context);
    if (thread && !result)
        counter_follow(*counter);
    return (int)thread_leave(thread, result);
}

static int opened_endpoint(struct thread *thread, int result, struct fid_ep **endpoint,
                           const struct fi_info *info)
{
    if (thread && !result)
        endpoint_follow(thread, *endpoint, info);
    return (int)thread_leave(thread, result);
}

static int open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **endpoint,
                         void *context)
{
    struct thread *thread = thread_enter(CALL_fi_endpoint);
    return opened_endpoint(
        thread, domain_of(&domain->fid)->ops.real->endpoint(domain, info, endpoint, context),
        endpoint, info);
}

static int open_scalable(struct fid_domain *domain, struct fi_info *info, struct fid_ep **endpoint,
                         void *context)
{
    struct thread *thread = thread_enter(CALL_fi_endpoint);
    return opened_endpoint(
        thread, domain_of(&domain->fid)->ops.real->scalable_ep(domain, info, endpoint, context),
        endpoint, info);
}

static int open_shared(struct fid_domain *domain, struct fi_rx_attr *attributes,
                       struct fid_ep **endpoint, void *context)
{
    struct thread *thread = thread_enter(CALL_fi_endpoint);
    return opened_endpoint(
        thread, domain_of(&domain->fid)->ops.real->srx_ctx(domain, attributes, endpoint, context),
        endpoint, NULL);
}

static int registered(struct thread *thread, int result)
{
    if (thread && !result)
        page_count(thread->recorder, COUNTER_REGISTRATIONS, ANY_PEER, 1);
    return (int)thread_leave(thread, result);
}

static int register_one(struct fid *domain, const void *memory, size_t size, uint64_t access,
                        uint64_t offset, uint64_t key, uint64_t flags, struct fid_mr **region,
                        void *context)
{
    struct thread *thread = thread_enter(CALL_fi_mr_reg);
    return registered(thread,
                      domain_of(domain)->regions.real->reg(domain, memory, size, access, offset,
                                                           key, flags, region, context));
}

static int register_vector(struct fid *domain, const struct iovec *pieces, size_t count,
                           uint64_t access, uint64_t offset, uint64_t key, uint64_t flags,
                           struct fid_mr **region, void *context)
{
    struct thread *thread = thread_enter(CALL_fi_mr_regv);
    return registered(thread,
                      domain_of(domain)->regions.real->regv(domain, pieces, count, access, offset,
                                                            key, flags, region, context));
}

static int register_described(struct fid *domain, const struct fi_mr_attr *attributes,
                              uint64_t flags, struct fid_mr **region)
{
    struct thread *thread = thread_enter(CALL_fi_mr_regattr);
    return registered(thread,
                      domain_of(domain)->regions.real->regattr(domain, attributes, flags, region));
}

static void show_domain(struct object *object, struct fid *fid, bool copies)
{
    struct domain *self = (struct domain *)object;
    struct fid_domain *domain = (struct fid_domain *)fid;
    if (!copies) {
        domain->ops = self->ops.real;
        domain->mr = self->regions.real;
        return;
    }
    ADOPT(self->ops, domain->ops);
    REPLACE(self->ops, av_open, open_vector);
    REPLACE(self->ops, cq_open, open_queue);
    REPLACE(self->ops, cntr_open, open_counter);
    REPLACE(self->ops, endpoint, open_endpoint);
    REPLACE(self->ops, scalable_ep, open_scalable);
    REPLACE(self->ops, srx_ctx, open_shared);
    INSTALL(self->ops, domain->ops);
    ADOPT(self->regions, domain->mr);
    REPLACE(self->regions, reg, register_one);
    REPLACE(self->regions, regv, register_vector);
    REPLACE(self->regions, regattr, register_described);
    INSTALL(self->regions, domain->mr);
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **domain,
                       void *context)
{
    struct thread *thread = thread_enter(CALL_fi_domain);
    int result =
        OWNER(struct fabric, ops, fabric->ops)->ops.real->domain(fabric, info, domain, context);
    struct domain *self = thread && !result ? object_create(sizeof *self) : NULL;
    if (self) {
        self->object.show = show_domain;
        self->address_format = info->addr_format;
        object_follow(&self->object, &(*domain)->fid);
    }
    return (int)thread_leave(thread,
                             result); // NOLINT(clang-analyzer-unix.Malloc): its tables keep it
}

static void show_fabric(struct object *object, struct fid *fid, bool copies)
{
    struct fabric *self = (struct fabric *)object;
    struct fid_fabric *fabric = (struct fid_fabric *)fid;
    if (!copies) {
        fabric->ops = self->ops.real;
        return;
    }
    ADOPT(self->ops, fabric->ops);
    REPLACE(self->ops, domain, open_domain);
    INSTALL(self->ops, fabric->ops);
}

void fabric_follow(struct fid_fabric *fabric)
{
    struct fabric *self = object_create(sizeof *self);
    if (!self)
        return;
    self->object.show = show_fabric;
    object_follow(&self->object, &fabric->fid);
} // NOLINT(clang-analyzer-unix.Malloc): its tables keep it
