/* watch_page.h - the shared page of a watched program: a worker's page, plus outstanding operations
 * and peers. fabdiag-watch.so writes it, and the agent reads it without trusting it. It never holds
 * a payload.
 *
 * The program knows no ranks. An endpoint's *name* is a hash of its address, and 0 is no name. In
 * the page proper, a peer is its place in `peers`. */
#ifndef FABDIAG_PROTOCOL_WATCH_PAGE_H
#define FABDIAG_PROTOCOL_WATCH_PAGE_H

#include "fabdiag/protocol/mpi_functions.h"
#include "fabdiag/protocol/page.h"

/* The abstract socket to which a process sends its page. */
#define WATCH_SOCKET_VARIABLE "FABDIAG_WATCH_SOCKET"
/* The process whose descendants may read the program's stacks. */
#define WATCH_WRAPPER_VARIABLE "FABDIAG_WATCH_WRAPPER"

enum {
    WATCH_WAYS = 8, /* slots in which a context may be stored */
    WATCH_OPERATIONS = 8192,
    WATCH_PEERS = 16384,
    WATCH_NAMES = 64,
    WATCH_SENDINGS = 1024,
    WATCH_RECEIPTS = 4096,
    WATCH_MPI_RANKS = 16384,
    WATCH_COLLECTIVES = 8,
    WATCH_AWAITED = 64,
    WATCH_SIZES = 32,        /* class n has the sizes above 2 to the n - 1, up to twice that */
    WATCH_CRASH_MS = 5000,   /* for which a thread that has crashed waits for the agent */
    WATCH_ATTEMPT_MS = 1000, /* an attempt not repeated within this time has been given up */
};

enum tag_layout {
    TAGS_RAW,
    TAGS_OPEN_MPI,
    TAGS_MPICH,
    TAGS_INTEL_MPI,
};

/* Whose constants an MPI's arguments have. */
enum mpi_abi {
    MPI_ABI_UNKNOWN,
    MPI_ABI_OPEN_MPI,
    MPI_ABI_MPICH,
};

/* An MPI may move messages without libfabric, so only its calls show all progress. */
enum mpi_visibility {
    MPI_ABSENT,
    MPI_CALLS_SEEN,
    MPI_CALLS_HIDDEN, /* as when it is linked statically */
};

struct watched_operation {
    _Atomic uint32_t count; /* of those that share the context; 0 while unused */
    uint8_t kind;           /* enum operation_kind */
    uint8_t is_tagged;
    uint8_t is_multi;
    uint8_t discards;
    uint8_t is_vague; /* they differ, so the other fields may describe one that has ended */
    int32_t peer;
    uint32_t since_ms;
    uint32_t endpoint; /* its serial number */
    uint64_t own_name;
    uint64_t size;
    uint64_t tag;
    uint64_t ignore;
};

/* What a thread tries again and again: a post that gets FI_EAGAIN, or a peek that finds nothing. */
struct watched_attempt {
    struct watched_operation operation;
    uint32_t last_ms;
};

struct watched_peer {
    _Atomic uint64_t key; /* of its address vector and its fi_addr_t */
    uint64_t name;
    _Atomic uint64_t sent;     /* messages that the provider has accepted */
    _Atomic uint64_t received; /* by receives that named this peer */
};

/* A thread's latest MPI call. Only those arguments are valid that its row has. */
struct watched_mpi_call {
    _Atomic uint16_t function; /* enum mpi_function */
    _Atomic uint8_t is_inside;
    _Atomic uint8_t is_polling; /* the latest to return was a poll that found nothing */
    uint32_t since_ms;          /* of the first of such polls */
    uint32_t left_ms;
    int32_t destination, send_tag, source, receive_tag, root;
    uint64_t communicator;
    _Atomic uint64_t returns; /* but for such polls */
    _Atomic uint64_t world_collectives;
    _Atomic uint64_t locks; /* of windows, that it holds */
    /* Since the first of such polls: all, and those that came after a pause. */
    uint64_t polls, spaced_polls;
};

/* A send may return long before anything receives it. */
struct watched_mpi_send {
    uint16_t function;
    int32_t destination, tag;
    uint32_t since_ms;
    uint64_t communicator;
    uint64_t caller; /* the address that it returned to */
};

/* Calls on MPI_COMM_WORLD that have named one rank, whatever the transport. */
struct watched_mpi_peer {
    uint32_t sends;
    int32_t last_tag;
};

/* One of the latest on MPI_COMM_WORLD, where all ranks must make the same in the same order. */
struct watched_collective {
    uint32_t function;
    int32_t root; /* or NONE */
    uint64_t caller;
};

struct watched_wait {
    int32_t key; /* a rank of MPI's plus one, or minus one less a peer; 0 while unused */
    uint64_t time_ns;
};

/* Where a thread's time has gone. Work leaves out its waits for a CPU. */
struct watched_times {
    _Atomic int64_t settled_ns; /* up to when, by CLOCK_MONOTONIC; 0 before it has begun */
    _Atomic uint64_t elapsed_ns;
    _Atomic uint64_t waited_ns;
    _Atomic uint64_t waits; /* that were long enough to be timed */
    _Atomic uint64_t computed_ns;
    _Atomic uint64_t slept_ns;        /* or blocked, outside any wait */
    _Atomic uint64_t longest_work_ns; /* but for those that follow */
    _Atomic uint64_t long_sleeps;
    _Atomic uint64_t long_slept_ns;
    struct watched_wait awaited[WATCH_AWAITED];
};

/* What a watched thread has beside its part of the page. */
struct watched_thread {
    _Alignas(64) struct watched_mpi_call mpi;
    struct watched_mpi_send last_send;
    struct watched_attempt attempt;
    _Atomic uint64_t sizes[WATCH_SIZES]; /* of its MPI sends, and its other transfers */
    struct watched_times times;
};

/* Small sends complete without a receive, so only counting shows that one was never received.
 * Senders count by peer and tag, and forget on a collision. Receivers count by source and tag, and
 * add up on a collision. So where more were sent than received, that is certain. */
struct watched_sending {
    int32_t peer;
    uint8_t is_tagged;
    uint32_t last_ms;
    uint64_t count;
    uint64_t own_name;
    uint64_t tag;
    uint64_t size; /* of the last */
};

struct watch_page {
    struct page page;
    char provider[64];
    uint32_t libfabric; /* as fi_version gives it */
    int32_t launched_rank;
    uint32_t tag_layout;
    uint8_t mpi_abi;
    _Atomic uint8_t mpi_visibility;
    uint64_t mpi_world; /* the handle of MPI_COMM_WORLD */
    uint64_t collective_count;
    struct watched_collective collectives[WATCH_COLLECTIVES]; /* by their numbers, from 0 */
    uint64_t finalize_caller; /* the address that MPI_Finalize has returned to */
    _Atomic uint64_t received_from_any;
    _Atomic uint32_t open_endpoints;
    _Atomic uint32_t serials;
    _Atomic int32_t crashed_thread; /* which waits until the next is set */
    _Atomic uint8_t is_crash_read;
    _Atomic uint8_t has_exited;
    _Atomic uint8_t has_lost_track; /* completions have gone unseen, so `operations` is not true */
    _Atomic uint8_t has_threads;    /* that call libfabric, beside the first */
    _Atomic uint8_t has_uncounted_threads;
    _Atomic uint8_t has_uncounted_receipts;
    _Atomic uint8_t has_unreported_receives;
    _Atomic uint64_t other_progress; /* that no counter of the page shows */
    _Atomic uint64_t unreported;     /* operations that get no entry in a queue */
    _Atomic uint64_t unlisted;       /* outstanding, but the table had no place */
    _Atomic uint32_t name_count;
    uint64_t names[WATCH_NAMES]; /* the latest */
    struct watched_thread threads[PAGE_THREADS];
    _Alignas(64) _Atomic uint64_t contexts[WATCH_OPERATIONS]; /* salted; 0 while unused */
    struct watched_operation operations[WATCH_OPERATIONS];
    struct watched_peer peers[WATCH_PEERS];
    struct watched_sending sendings[WATCH_SENDINGS];
    _Atomic uint64_t receipts[WATCH_RECEIPTS];
    struct watched_mpi_peer mpi_peers[WATCH_MPI_RANKS];
};

static inline enum operation_kind watched_kind(const struct watched_operation *operation)
{
    return operation->kind % OPERATION_KIND_COUNT;
}

/* Whether it looks for a message without taking it, as a peek does. */
static inline bool operation_only_probes(enum operation_kind kind)
{
    return operation_is_receiving(kind) && !operation_takes_message(kind);
}

/* MPICH's handles are ints, and the rest of their word is undefined. */
static inline bool watch_page_is_world(const struct watch_page *watched, uint64_t communicator)
{
    return watched->mpi_abi != MPI_ABI_UNKNOWN &&
           (watched->mpi_abi == MPI_ABI_MPICH ? (uint32_t)communicator : communicator) ==
               watched->mpi_world;
}

static inline size_t watch_page_size_class(uint64_t size)
{
    size_t bits = size <= 1 ? 0 : 64 - (size_t)__builtin_clzll(size - 1);
    return bits < WATCH_SIZES ? bits : WATCH_SIZES - 1;
}

static inline uint32_t watch_page_hash(uint64_t value)
{
    return (uint32_t)((value ^ value >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> 40);
}

/* `source` is a name, or 0 where the receive did not give one. */
static inline uint32_t watch_page_receipt_slot(uint64_t source, bool is_tagged, uint64_t tag)
{
    return watch_page_hash(source + (is_tagged ? tag * 2 + 1 : 0)) % WATCH_RECEIPTS;
}

static inline uint64_t watch_page_name_of(const struct watch_page *watched, int32_t peer)
{
    return peer >= 0 && peer < WATCH_PEERS ? watched->peers[peer].name : 0;
}

#endif
