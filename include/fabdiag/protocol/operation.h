/* operation.h - the kinds of libfabric operation, one row each.
 *
 * Code asks the row. What must differ by kind is a `switch` with no `default`, so the compiler
 * names every place that a new kind needs. */
#ifndef FABDIAG_PROTOCOL_OPERATION_H
#define FABDIAG_PROTOCOL_OPERATION_H

#include "fabdiag/util/text.h"

#include <rdma/fabric.h>

enum {
    ANY_PEER = -1,
    UNKNOWN_PEER = -2, /* only of a program that is watched */
};

/* What a case needs of the provider; it asks for nothing more. */
enum capability {
    CAPABILITY_MESSAGES = 1 << 0,
    CAPABILITY_TAGGED = 1 << 1,
    CAPABILITY_RMA = 1 << 2,
    CAPABILITY_DIRECTED = 1 << 3,
    CAPABILITY_MULTI_RECEIVE = 1 << 4,
    CAPABILITY_CQ_DATA = 1 << 5,
    CAPABILITY_BLOCKING = 1 << 6,
    CAPABILITY_THREADS = 1 << 7,
    CAPABILITY_MANUAL_PROGRESS = 1 << 8,
    CAPABILITY_PEEK = 1 << 9,
    CAPABILITY_GPU = 1 << 10, /* of the node, and not of the provider */
    CAPABILITY_DEVICE_MEMORY = 1 << 11,
    CAPABILITY_ATOMIC = 1 << 12,
};

/* These two are in the order of the words in scenario/fields.c. */
enum access_right {
    ACCESS_SEND = 1 << 0,
    ACCESS_RECV = 1 << 1,
    ACCESS_READ = 1 << 2,
    ACCESS_WRITE = 1 << 3,
    ACCESS_REMOTE_READ = 1 << 4,
    ACCESS_REMOTE_WRITE = 1 << 5,
    ACCESS_ALL = (1 << 6) - 1,
};

enum completion_level {
    COMPLETION_DEFAULT,
    COMPLETION_INJECT,
    COMPLETION_TRANSMIT,
    COMPLETION_DELIVERY,
    COMPLETION_MATCH,
};

enum matching_role {
    NOT_MATCHED,
    MATCHED_AS_MESSAGE,
    MATCHED_AS_RECEIVE,
};

struct operation_row {
    const char *name;        /* in JSON */
    const char *noun;        /* in sentences */
    const char *preposition; /* in front of its peer */
    /* One that is matched needs FI_MSG or FI_TAGGED besides, and its entry has that flag too. */
    uint32_t capabilities;
    enum matching_role matching;
    uint64_t entry_flags;
    /* The rights that it needs, each 0 where it touches no such memory. */
    uint32_t source_right;      /* to local memory that it reads */
    uint32_t destination_right; /* to local memory that it writes */
    uint32_t remote_rights;
    bool compares;                       /* it reads a second local array */
    enum completion_level default_level; /* COMPLETION_DEFAULT leaves it to the provider */
    bool may_inject;                     /* and so end silently, with no entry in a queue */
};

// clang-format off
#define OPERATION_ROWS(ROW) \
    ROW(OPERATION_SEND, "send", "send", "to", \
        .entry_flags = FI_SEND, .matching = MATCHED_AS_MESSAGE, \
        .source_right = ACCESS_SEND, .may_inject = true) \
    ROW(OPERATION_RECV, "recv", "receive", "from", \
        .entry_flags = FI_RECV, .matching = MATCHED_AS_RECEIVE, \
        .destination_right = ACCESS_RECV) \
    ROW(OPERATION_PEEK, "peek", "peek", "from", CAPABILITY_TAGGED | CAPABILITY_PEEK, \
        .entry_flags = FI_RECV, .matching = MATCHED_AS_RECEIVE) \
    ROW(OPERATION_READ, "read", "read", "from", CAPABILITY_RMA, \
        .entry_flags = FI_RMA | FI_READ, \
        .destination_right = ACCESS_READ, .remote_rights = ACCESS_REMOTE_READ) \
    ROW(OPERATION_WRITE, "write", "write", "to", CAPABILITY_RMA, \
        .entry_flags = FI_RMA | FI_WRITE, \
        .source_right = ACCESS_WRITE, .remote_rights = ACCESS_REMOTE_WRITE, \
        .default_level = COMPLETION_DELIVERY, .may_inject = true) \
    ROW(OPERATION_ATOMIC, "atomic", "atomic", "to", CAPABILITY_ATOMIC, \
        .entry_flags = FI_ATOMIC | FI_WRITE, \
        .source_right = ACCESS_WRITE, .remote_rights = ACCESS_REMOTE_WRITE, .may_inject = true) \
    ROW(OPERATION_ATOMIC_READ, "atomic", "fetching atomic", "from", CAPABILITY_ATOMIC, \
        .entry_flags = FI_ATOMIC | FI_READ, \
        .destination_right = ACCESS_READ, .remote_rights = ACCESS_REMOTE_READ) \
    ROW(OPERATION_ATOMIC_FETCH, "atomic", "fetching atomic", "to", CAPABILITY_ATOMIC, \
        .entry_flags = FI_ATOMIC, /* fi_cq(3) allows it FI_READ or FI_WRITE */ \
        .source_right = ACCESS_WRITE, .destination_right = ACCESS_READ, \
        .remote_rights = ACCESS_REMOTE_READ | ACCESS_REMOTE_WRITE) \
    ROW(OPERATION_ATOMIC_COMPARE, "atomic", "comparing atomic", "to", CAPABILITY_ATOMIC, \
        .entry_flags = FI_ATOMIC, .compares = true, \
        .source_right = ACCESS_WRITE, .destination_right = ACCESS_READ, \
        .remote_rights = ACCESS_REMOTE_READ | ACCESS_REMOTE_WRITE)

#define OPERATION_AS_ENUMERATOR(kind, ...) kind,
#define OPERATION_AS_BYTE(kind, ...) 0,
#define OPERATION_AS_ROW(kind, ...) {__VA_ARGS__},

enum operation_kind { OPERATION_ROWS(OPERATION_AS_ENUMERATOR) };
enum { OPERATION_KIND_COUNT = sizeof (char[]){OPERATION_ROWS(OPERATION_AS_BYTE)} };
// clang-format on

static inline const struct operation_row *operation_row(enum operation_kind kind)
{
    static const struct operation_row rows[] = {OPERATION_ROWS(OPERATION_AS_ROW)};
    return &rows[kind];
}

static inline bool operation_is_message(enum operation_kind kind)
{
    return operation_row(kind)->matching == MATCHED_AS_MESSAGE;
}

static inline bool operation_is_receiving(enum operation_kind kind)
{
    return operation_row(kind)->matching == MATCHED_AS_RECEIVE;
}

static inline bool operation_reads_local(enum operation_kind kind)
{
    return operation_row(kind)->source_right;
}

static inline bool operation_writes_local(enum operation_kind kind)
{
    return operation_row(kind)->destination_right;
}

static inline bool operation_reads_remote(enum operation_kind kind)
{
    return operation_row(kind)->remote_rights & ACCESS_REMOTE_READ;
}

static inline bool operation_writes_remote(enum operation_kind kind)
{
    return operation_row(kind)->remote_rights & ACCESS_REMOTE_WRITE;
}

static inline bool operation_has_memory(enum operation_kind kind)
{
    return operation_reads_local(kind) || operation_writes_local(kind);
}

static inline bool operation_is_atomic(enum operation_kind kind)
{
    return operation_row(kind)->capabilities & CAPABILITY_ATOMIC;
}

/* Whether it brings back the elements that it found. */
static inline bool operation_fetches(enum operation_kind kind)
{
    return operation_is_atomic(kind) && operation_writes_local(kind);
}

/* Whether it takes a message's bytes, which a peek does not. */
static inline bool operation_takes_message(enum operation_kind kind)
{
    return operation_is_receiving(kind) && operation_writes_local(kind);
}

/* "send of 8 bytes to rank 1, tag 7" */
struct phrase operation_text(enum operation_kind kind, uint64_t size, int32_t peer, bool tagged,
                             uint64_t tag);

#endif
