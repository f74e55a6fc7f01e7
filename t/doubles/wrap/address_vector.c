#include "address_vector.h"

#include "domain.h"

struct address_vector {
    struct object object;
    struct domain *domain;
};

static int insert(struct fid_av *fid, const void *names, size_t count, fi_addr_t *addresses,
                  uint64_t flags, void *context)
{
    struct address_vector *vector = (struct address_vector *)fid;
    struct domain *domain = vector->domain;
    pthread_mutex_lock(&domain->lock);
    int inserted = fi_av_insert(vector->object.base.av, names, count, addresses, flags, context);
    if (addresses && domain->hooks->address_inserted)
        for (int i = 0; i < inserted; i++)
            domain->hooks->address_inserted(domain, addresses[i]);
    if (addresses && inserted == 1 && domain->hooks->name_inserted)
        domain->hooks->name_inserted(domain, vector->object.base.av, names, addresses[0]);
    pthread_mutex_unlock(&domain->lock);
    return inserted;
}

static int remove_addresses(struct fid_av *fid, fi_addr_t *addresses, size_t count, uint64_t flags)
{
    struct address_vector *vector = (struct address_vector *)fid;
    struct domain *domain = vector->domain;
    pthread_mutex_lock(&domain->lock);
    int status = fi_av_remove(vector->object.base.av, addresses, count, flags);
    if (status == 0 && domain->hooks->address_removed)
        domain->hooks->address_removed(domain);
    pthread_mutex_unlock(&domain->lock);
    return status;
}

static int look_up(struct fid_av *fid, fi_addr_t address, void *name, size_t *length)
{
    return fi_av_lookup(((struct object *)fid)->base.av, address, name, length);
}

static const char *describe(struct fid_av *fid, const void *name, char *text, size_t *length)
{
    return fi_av_straddr(((struct object *)fid)->base.av, name, text, length);
}

static const struct fi_ops fid_ops = OBJECT_OPS(object_close, object_bind, object_control);

static const struct fi_ops_av vector_ops = {
    .size = sizeof vector_ops,
    .insert = insert,
    .remove = remove_addresses,
    .lookup = look_up,
    .straddr = describe,
};

int address_vector_open(struct fid_domain *fid, struct fi_av_attr *attributes,
                        struct fid_av **result, void *context)
{
    struct domain *domain = (struct domain *)fid;
    struct fid_av *base;
    int status = fi_av_open(domain->object.base.domain, attributes, &base, context);
    if (status != 0)
        return status;
    struct address_vector *vector = object_allocate(sizeof *vector);
    object_init(&vector->object, FI_CLASS_AV, &fid_ops, context);
    vector->object.face.av.ops = OBJECT_TABLE(vector_ops);
    vector->object.base.av = base;
    vector->domain = domain;
    *result = &vector->object.face.av;
    return 0;
}
