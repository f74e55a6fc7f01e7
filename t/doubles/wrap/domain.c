#include "domain.h"

#include "address_vector.h"
#include "endpoint.h"
#include "fabric.h"
#include "info.h"
#include "queue.h"
#include "region.h"

#include <stdlib.h>

static int close_domain(struct fid *fid)
{
    struct domain *domain = (struct domain *)fid;
    /* The base need not know of a region yet, so it cannot be left to refuse. */
    int status = domain->regions ? -FI_EBUSY : fi_close(domain->object.base.fid);
    if (status != 0)
        return status;
    if (domain->hooks->domain_closing)
        domain->hooks->domain_closing(domain);
    pthread_mutex_destroy(&domain->lock);
    free(domain->state);
    free(domain);
    return 0;
}

static int control_domain(struct fid *fid, int command, void *argument)
{
    struct domain *domain = (struct domain *)fid;
    if (domain->hooks->control_domain)
        return domain->hooks->control_domain(domain, command, argument);
    return object_control(fid, command, argument);
}

static int open_ops(struct fid *fid, const char *name, uint64_t flags, void **ops, void *context)
{
    const struct hooks *hooks = ((struct domain *)fid)->hooks;
    return hooks->open_domain_ops ? hooks->open_domain_ops(name, ops)
                                  : object_open_ops(fid, name, flags, ops, context);
}

static const struct fi_ops fid_ops = {.size = sizeof fid_ops,
                                      .close = close_domain,
                                      .bind = object_bind,
                                      .control = control_domain,
                                      .ops_open = open_ops};

static const struct fi_ops_domain domain_ops = {
    .size = sizeof domain_ops,
    .av_open = address_vector_open,
    .cq_open = queue_open,
    .endpoint = endpoint_open,
};

int domain_open(struct fid_fabric *fid, struct fi_info *info, struct fid_domain **result,
                void *context)
{
    struct fabric *fabric = (struct fabric *)fid;
    int status = fabric->hooks->admit_domain ? fabric->hooks->admit_domain() : 0;
    if (status != 0)
        return status;
    struct fi_info *lowered = info_lower(info, fabric->hooks, fabric->base_name);
    if (!lowered)
        return -FI_ENOMEM;
    struct fid_domain *base;
    status = fi_domain(fabric->object.base.fabric, lowered, &base, context);
    fi_freeinfo(lowered);
    if (status != 0)
        return status;

    struct domain *domain = object_allocate(sizeof *domain);
    object_init(&domain->object, FI_CLASS_DOMAIN, &fid_ops, context);
    domain->object.face.domain.ops = OBJECT_TABLE(domain_ops);
    domain->object.face.domain.mr =
        OBJECT_TABLE(*(fabric->hooks->registration_ops ? fabric->hooks->registration_ops
                                                       : &region_registration_ops));
    domain->object.base.domain = base;
    domain->hooks = fabric->hooks;
    domain->base_name = fabric->base_name;
    domain->state = object_allocate(domain->hooks->domain_state_size);
    pthread_mutex_init(&domain->lock, NULL);
    TAILQ_INIT(&domain->deferred);
    if (domain->hooks->domain_opened)
        domain->hooks->domain_opened(domain);
    *result = &domain->object.face.domain;
    return 0;
}
