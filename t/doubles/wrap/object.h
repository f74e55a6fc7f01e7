/* object.h - the head of every wrapping object: the face that the application holds, and the
 * base's object behind it. It comes first, so a pointer to the face is one to the whole. */
#ifndef DOUBLES_WRAP_OBJECT_H
#define DOUBLES_WRAP_OBJECT_H

#include <rdma/fi_endpoint.h>

struct object {
    union {
        struct fid fid;
        struct fid_fabric fabric;
        struct fid_domain domain;
        struct fid_av av;
        struct fid_cq cq;
        struct fid_ep ep;
        struct fid_mr mr;
    } face;
    union {
        struct fid *fid;
        struct fid_fabric *fabric;
        struct fid_domain *domain;
        struct fid_av *av;
        struct fid_cq *cq;
        struct fid_ep *ep;
        struct fid_mr *mr;
    } base;
};

/* An initializer for struct fi_ops. */
#define OBJECT_OPS(close_function, bind_function, control_function)                        \
    {                                                                                      \
        .size = sizeof(struct fi_ops), .close = (close_function), .bind = (bind_function), \
        .control = (control_function), .ops_open = object_open_ops                         \
    }

/* libfabric's tables are not const in its types, but nothing writes to them. */
#define OBJECT_TABLE(table) ((void *)&(table))

void object_init(struct object *object, size_t class, const struct fi_ops *ops, void *context);

/* These pass a call on to the base. object_close then frees the object, if the base agreed. */
int object_close(struct fid *fid);
int object_bind(struct fid *fid, struct fid *other, uint64_t flags);
int object_control(struct fid *fid, int command, void *argument);
int object_open_ops(struct fid *fid, const char *name, uint64_t flags, void **ops, void *context);

/* Orders pointers for tsearch(3), whose trees tell live objects from stray pointers. */
int object_compare(const void *left, const void *right);

/* Zeroed memory. A double that ran out would blame the base, so this aborts instead. */
void *object_allocate(size_t size) __attribute__((returns_nonnull));

#endif
