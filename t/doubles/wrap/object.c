#include "object.h"

#include <stdio.h>
#include <stdlib.h>

static struct fid *base_of(struct fid *fid)
{
    return ((struct object *)fid)->base.fid;
}

void object_init(struct object *object, size_t class, const struct fi_ops *ops, void *context)
{
    object->face.fid = (struct fid){.fclass = class, .context = context, .ops = OBJECT_TABLE(*ops)};
}

int object_close(struct fid *fid)
{
    int status = fi_close(base_of(fid));
    if (status == 0)
        free(fid);
    return status;
}

int object_bind(struct fid *fid, struct fid *other, uint64_t flags)
{
    struct fid *base = base_of(fid);
    return base->ops->bind(base, base_of(other), flags);
}

int object_control(struct fid *fid, int command, void *argument)
{
    return fi_control(base_of(fid), command, argument);
}

int object_open_ops(struct fid *fid, const char *name, uint64_t flags, void **ops, void *context)
{
    struct fid *base = base_of(fid);
    return base ? fi_open_ops(base, name, flags, ops, context) : -FI_ENOSYS;
}

int object_compare(const void *left, const void *right)
{
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

void *object_allocate(size_t size)
{
    void *memory = calloc(1, size ? size : 1);
    if (!memory) {
        perror("test double");
        abort();
    }
    return memory;
}
