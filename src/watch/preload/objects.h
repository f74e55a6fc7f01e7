/* objects.h - libfabric's objects, with their tables of functions swapped for copies.
 * The copies are members of one struct for each object, which is how a function finds that again.
 */
#ifndef FABDIAG_WATCH_PRELOAD_OBJECTS_H
#define FABDIAG_WATCH_PRELOAD_OBJECTS_H

#include "process.h"

#include <rdma/fi_atomic.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

enum {
    TABLE_ROOM = 256 /* for a libfabric whose tables are longer than those of our headers */
};

#define TABLE(type)                \
    struct {                       \
        union {                    \
            struct type copy;      \
            char room[TABLE_ROOM]; \
        };                         \
        struct type *real;         \
    }

#define OWNER(type, table, pointer) ((type *)((char *)(pointer)-offsetof(type, table)))

void table_copy(void *copy, const void *real, size_t least_size);

/* Copies the table that `slot` points to. The program sees the copy only after INSTALL. */
#define ADOPT(table, slot) \
    ((table).real = (slot), table_copy(&(table).copy, (table).real, sizeof(table).copy))
/* A provider may leave out a function, or a whole table. */
#define REPLACE(table, member, function) \
    ((table).copy.member = (table).copy.member ? (function) : NULL)
#define INSTALL(table, slot) ((slot) = (table).real ? &(table).copy : NULL)

/* What every followed object starts with. */
struct object {
    TABLE(fi_ops) base;
    /* Puts the copies in place, or the provider's own tables, which it may change or free. */
    void (*show)(struct object *object, struct fid *fid, bool copies);
    void (*after_close)(struct object *object, struct thread *thread); /* may be NULL */
    struct fid *fid;                                                   /* NULL once it has closed */
    _Atomic uint32_t holders; /* the program, and each endpoint that it is bound to */
    /* For a queue or a counter, whose provider may replace its functions. */
    bool (*has_copies)(const struct object *object);
    _Atomic bool is_in_use;
};

/* Zeroed, and freed when its last holder lets go. NULL leaves the object alone. */
void *object_create(size_t size);
void object_follow(struct object *object, struct fid *fid);
void object_release(struct object *object);
/* NULL if it is not followed. */
struct object *object_of(const struct fid *fid);

/* These do nothing if memory is short. */
void fabric_follow(struct fid_fabric *fabric);
void vector_follow(struct fid_av *vector, const struct fi_av_attr *attributes,
                   uint32_t address_format);
void queue_follow(struct fid_cq *queue, enum fi_cq_format format);
/* An operation is found by its context plus this, which is never 0. Programs use one context, or
 * none, for operations that only their queue or their flags tell apart. */
uint64_t queue_salt(const struct object *queue, enum direction direction);
void counter_follow(struct fid_cntr *counter);

/* addresses.c */

struct vector;

/* The peer that a transfer is for, or UNKNOWN_PEER. `vector` may be NULL. */
int32_t vector_peer(const struct vector *vector, const struct watch_page *watched,
                    fi_addr_t address);
uint64_t address_name(const char *address, size_t size, uint32_t format);
/* For the other end of a connection. */
int32_t peer_add(struct watch_page *watched, uint64_t key, uint64_t name);

/* endpoint.c */

struct side {
    uint64_t salt; /* of its queue; 0 without one */
    bool is_selective;
    uint64_t default_flags;
};

enum {
    MOST_BOUND = 8 /* two queues, and a counter for each of six events */
};

struct endpoint {
    struct object object;
    TABLE(fi_ops_ep) ops;
    TABLE(fi_ops_msg) msg;
    TABLE(fi_ops_tagged) tagged;
    TABLE(fi_ops_rma) rma;
    TABLE(fi_ops_atomic) atomic;
    struct fid_ep *fid;
    struct endpoint *root; /* the scalable endpoint of a context; else itself */
    struct endpoint *shared_receives;
    const struct vector *vector;
    struct object *bound[MOST_BOUND]; /* its queues and counters */
    struct side sides[DIRECTION_COUNT];
    uint32_t serial;
    uint32_t address_format;
    bool is_connected;
    bool is_directed;
    bool is_enabled;
    uint64_t name;
    int32_t connected_peer;
};

/* `info` is NULL for a shared receive context. Returns NULL if memory is short. */
struct endpoint *endpoint_follow(struct thread *thread, struct fid_ep *fid,
                                 const struct fi_info *info);
int32_t endpoint_connected_peer(struct endpoint *self, struct watch_page *watched);

/* Each replaces the functions in its copies. */
void messages_follow(struct endpoint *self);
void rma_follow(struct endpoint *self);

#endif
