/* command.h - what a leader asks of a rank, and what comes back.
 * Commands are concrete: no expressions, ids or defaults are left. A rank carries them out in
 * order and gives each exactly one answer, which for some comes much later. */
#ifndef FABDIAG_PROTOCOL_COMMAND_H
#define FABDIAG_PROTOCOL_COMMAND_H

#include "fabdiag/protocol/atomic.h"
#include "fabdiag/protocol/operation.h"
#include "fabdiag/protocol/status.h"

#include <stdint.h>

enum {
    NONE = -1, /* in place of a buffer's, region's or operation's number */
    MAX_ADDRESS_BYTES = 256,
    MAX_RAW_KEY_BYTES = 64,
    MAX_PIECES = 64,
    MAX_STREAM_THREADS = 16,
    MAX_STREAM_WINDOW = 1024,
    MAX_RANKS_PER_PROCESS = 64,
    MAX_DOMAIN_VALUES = 16,
};

/* In these enums the first value is the default, and the order is that of the words in
 * scenario/fields.c. */
enum memory_kind {
    MEMORY_MMAP,
    MEMORY_HEAP,
    MEMORY_HUGE,
    MEMORY_MEMFD,
    MEMORY_DEVICE,
};

enum remap_method {
    REMAP_MUNMAP,
    REMAP_MAP_FIXED,
    REMAP_MREMAP,
    REMAP_MADVISE,
    REMAP_MALLOC,
    REMAP_BRK,
    REMAP_HOLE_PUNCH,
};

enum address_choice {
    ADDRESS_NEW,
    ADDRESS_SAME,
    ADDRESS_REINSERT,
};

enum child_behaviour {
    CHILD_EXIT,
    CHILD_WRITE,
    CHILD_LINGER,
    CHILD_OPEN,
};

enum stream_transport {
    VIA_SEND,
    VIA_READ,
    VIA_WRITE,
};

/* Each has a file in worker/endpoint/. */
enum endpoint_kind {
    ENDPOINT_RDM,
};

/* How a rank learns that an operation has ended. Each has a file in worker/completion/. */
enum completion_kind {
    COMPLETION_BY_QUEUE,
};

struct fabric_address {
    uint32_t size;
    uint8_t bytes[MAX_ADDRESS_BYTES];
};

/* All that a peer needs to reach registered memory. */
struct remote_region {
    uint64_t address;
    uint64_t key;
    uint32_t raw_key_size; /* 0 unless the provider demands FI_MR_RAW */
    uint8_t raw_key[MAX_RAW_KEY_BYTES];
};

/* The scenario's `endpoint` and `limits`. */
struct endpoint_options {
    enum endpoint_kind kind;
    enum completion_kind completion;
    uint64_t cq_size; /* 0 leaves it to the provider */
    bool separate_queues;
    bool separate_domains;
    bool offer_mr_local;
    bool hold_kdreg;
    bool churn;
    bool reuses_contexts;
    int64_t memlock_limit; /* NONE leaves a limit as it is */
    int64_t files_limit;
};

/* For the provider's extension, by place in its table. A word is given as its index. */
struct domain_settings {
    uint32_t given; /* a bit for each */
    int32_t numbers[MAX_DOMAIN_VALUES];
};

struct open_command {
    char provider[64];
    char domain[128];      /* "" for the provider's first */
    char held_device[128]; /* to open first, unless empty */
    bool prefer_loopback;
    uint32_t capabilities;
    struct endpoint_options options;
    struct domain_settings domain_settings;
    int64_t setup_allowance_ns;
    struct fabric_address address; /* to take over, unless empty */
};

struct peer_command {
    int32_t peer;
    struct fabric_address address;
    bool remove_old_entry;
};

/* A part of a named buffer, or with buffer NONE just a size. */
struct memory_range {
    int32_t buffer;
    uint64_t at;
    uint64_t size;
};

static inline bool ranges_overlap(struct memory_range a, struct memory_range b)
{
    return a.size && b.size && a.at < b.at + b.size && b.at < a.at + a.size;
}

struct post_command {
    enum operation_kind kind;
    uint32_t first_operation; /* they are numbered through the case */
    uint32_t count;
    int32_t peer;
    struct memory_range memory;
    uint32_t pieces; /* 0 unless an iov call is wanted */
    bool descending;
    bool withhold_registration;
    uint32_t payload;      /* of the first operation */
    uint32_t payload_step; /* 0 where all share it */
    bool tagged;
    uint64_t tag;
    uint64_t ignore;
    bool has_data;
    uint64_t data;
    bool inject;
    enum completion_level completion;
    bool claim;
    bool discard;
    int32_t claimed_peek;
    int64_t peek_within_ns;
    bool multi;
    bool repost;
    int64_t min_free; /* NONE leaves it to the provider */
    struct remote_region region;
    uint64_t region_offset;
    struct atomic_arguments atomic;
};

/* One operation on a buffer of its own, to be adjusted. */
static inline struct post_command plain_post(enum operation_kind kind, int32_t peer, uint64_t size)
{
    return (struct post_command){.kind = kind,
                                 .count = 1,
                                 .peer = peer,
                                 .memory = {NONE, 0, size},
                                 .claimed_peek = NONE,
                                 .min_free = NONE};
}

struct cancel_command {
    int32_t first_operation; /* NONE for a context that was never posted */
    uint32_t count;
};

struct block_command {
    bool receiving;
    int64_t timeout_ns;
    uint64_t completions_seen; /* if the rank has reported more, there is no need to sleep */
};

struct pause_command {
    bool transmit;
    bool receive;
};

struct memory_command {
    struct memory_range range;
    uint32_t payload; /* to fill it with */
    enum memory_kind kind;
    bool on_break; /* carve a heap buffer from the program break, so that brk can replace it */
    uint64_t misalignment;
    enum remap_method method;
    bool by_system_call;
    int32_t region;
    uint32_t access;
    bool reuses_key;
};

struct fork_command {
    enum child_behaviour child;
    int64_t patience_ns;
};

enum traffic_kind {
    TRAFFIC_PINGPONG,
    TRAFFIC_STREAM,
    TRAFFIC_RECOVERING_STREAM,
};

/* A loop that runs in two workers. It is answered when this side has finished. */
struct traffic_command {
    enum traffic_kind kind;
    uint32_t number; /* keeps its tags and payloads apart from other traffic's */
    uint32_t route;  /* and from those of the other streams of a pattern; else 0 */
    bool is_source;
    int32_t peer;
    uint64_t size;
    uint64_t count;
    int64_t duration_ns; /* replaces count, unless 0 */
    uint32_t window;
    uint64_t chunk;
    uint32_t bounce;
    uint32_t threads;
    enum stream_transport via;
    enum memory_kind memory;
    bool verify;
    int64_t recover_ns;
    bool resumes; /* a restarted receiver takes up a recovering stream where the sender is */
};

enum command_kind {
    COMMAND_OPEN, /* answers with its address and limits, and the built-in variables in JSON */
    COMMAND_PEER,
    COMMAND_POST,
    COMMAND_CANCEL,
    COMMAND_BLOCK,
    COMMAND_SYNC, /* drive progress until nothing more completes */
    COMMAND_PAUSE,
    COMMAND_CLOSE,  /* the endpoint */
    COMMAND_FINISH, /* everything */
    COMMAND_ALLOC,
    COMMAND_FREE,
    COMMAND_REMAP,
    COMMAND_REGISTER,
    COMMAND_DEREGISTER,
    COMMAND_INSPECT,      /* answers with runs */
    COMMAND_DUMP,         /* answers with the bytes themselves */
    COMMAND_ATOMIC_LIMIT, /* of its `post`; answers with most_elements */
    COMMAND_SAMPLE,
    COMMAND_TUNE,
    COMMAND_FLUSH, /* the registration cache */
    COMMAND_PIN,   /* its main thread, so a provider's own threads stay free */
    COMMAND_FORK,
    COMMAND_TRAFFIC,
    COMMAND_END_TRAFFIC, /* its duration is over: finish what has been started */
    COMMAND_STOP_TRAFFIC,
};

struct command {
    enum command_kind kind;
    int32_t rank;
    uint32_t ticket;
    uint32_t line;     /* of the step; 0 during set-up */
    int64_t jitter_ns; /* to let pass first */
    union {
        struct open_command open;
        struct peer_command peer;
        struct post_command post;
        struct cancel_command cancel;
        struct block_command block;
        struct pause_command pause;
        struct memory_command memory;
        struct domain_settings tune;
        struct fork_command fork;
        struct traffic_command traffic;
        int32_t sampled_peer;
        int32_t cpu;
        uint32_t traffic_number;
    };
};

enum {
    MAX_REPORT_TEXT = 512
};

/* What the provider offers, less what fabdiag needs of it for a message prefix. */
struct endpoint_limits {
    uint64_t inject_size;
    uint64_t max_msg_size;
    uint64_t iov_limit;
    uint64_t tag_mask;
    uint64_t cq_data_size;
};

struct answer {
    int32_t rank;
    uint32_t ticket;
    int32_t status;
    uint32_t unsupported;    /* the provider or the node cannot do this: the case is a skip */
    uint32_t is_node_broken; /* unless it is for want of what any sound node has */
    uint32_t is_sync;
    uint64_t most_elements; /* 0 for an atomic that is not valid */
    char text[MAX_REPORT_TEXT];
    struct fabric_address address;
    struct endpoint_limits limits;
    struct remote_region region;
};

struct completion {
    int32_t rank;
    uint32_t operation;
    int32_t status;
    int32_t provider_errno;
    uint8_t from_call; /* the posting call failed, so the operation never started */
    uint8_t has_message;
    uint8_t has_data;
    uint8_t is_last; /* false for a multi-receive buffer that stays posted */
    uint64_t length;
    uint64_t overflow;
    uint64_t tag;
    uint64_t data;
};

enum notice_kind {
    NOTICE_VIOLATION,   /* the provider broke a rule that needs no model to judge */
    NOTICE_UNSUPPORTED, /* found out after the command was answered */
    NOTICE_BACKLOGGED,  /* `count` operations from `operation` on still get FI_EAGAIN */
    NOTICE_ACCEPTED,    /* one of those has now been posted */
    NOTICE_OBSERVATION, /* `status`, to be recorded under the key in `text` */
    NOTICE_REOPENED,    /* a recovering stream has replaced the rank's endpoint */
};

struct notice {
    uint32_t kind;
    int32_t rank;
    uint32_t failure; /* enum failure_kind */
    int32_t status;
    uint32_t line;
    uint32_t operation;
    uint32_t count;
    uint32_t is_node_broken; /* with NOTICE_UNSUPPORTED, as in an answer */
    char text[MAX_REPORT_TEXT];
    struct fabric_address address;
};

/* What an agent sees of a process from outside. */
struct process_status {
    int64_t cpu_wait_ns; /* since the last status */
    uint64_t operations_ended;
};

#endif
