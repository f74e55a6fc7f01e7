/* lane.h - what the traffic loops have in common. A lane is one thread's share of one side of a
 * ping-pong or stream: its tags, its operations, its rings of buffers and its first failure. */
#ifndef FABDIAG_WORKER_TRAFFIC_LANE_H
#define FABDIAG_WORKER_TRAFFIC_LANE_H

#include "../memory/memory.h"
#include "../operation/operation.h"

/* Equal slots with guards between them. */
struct ring {
    struct memory memory;
    struct registration registration;
    size_t slot_size;
    size_t slot_count;
    size_t stride;
    bool always_registered;
};

struct lane {
    struct rank *rank;
    struct page_thread *recorder;
    const struct traffic_command *command;
    uint32_t line;
    uint32_t index;
    uint64_t tag_mask;
    uint64_t first_tag;
    ARRAY(struct operation *) operations;
    ARRAY(struct ring *) rings;
    struct trouble trouble; /* the first error */
    _Atomic bool is_told_to_end;
    bool has_violation; /* which has been reported */
    void *state;        /* the kind's own, released with free */
};

enum lane_progress {
    LANE_IDLE,
    LANE_BUSY,
    LANE_FINISHED,
};

/* One kind of traffic. */
struct lane_kind {
    bool (*start)(struct lane *lane);
    /* Does what can be done now, and returns soon. */
    enum lane_progress (*advance)(struct lane *lane);
    /* Adds to the results, which the lanes of one side share. */
    void (*add_results)(const struct lane *lane, json_t *results);
    bool survives_closing;
};

extern const struct lane_kind pingpong_kind;
extern const struct lane_kind stream_kind;
extern const struct lane_kind recovering_stream_kind;

enum {
    /* Below the bits that name a lane, a tag has a channel and a number of the lane's choosing. */
    LANE_NUMBER_BITS = 32,
    LANE_CHANNEL_DATA = 0,
    LANE_CHANNEL_CONTROL = 1,
};

bool lane_init(struct lane *lane);
/* Whether libfabric still has any of its operations; until then it must not be destroyed. */
bool lane_is_in_use(const struct lane *lane);
void lane_destroy(struct lane *lane);

static inline bool lane_has_failed(const struct lane *lane)
{
    return lane->trouble.status || lane->trouble.unsupported || lane->has_violation;
}

/* For a lane with a duration, which began at that time. */
bool lane_is_time_up(const struct lane *lane, int64_t start_ns);

/* These last as long as the lane. lane_ring returns NULL and leaves the reason in the lane. */
struct operation *lane_operation(struct lane *lane);
struct ring *lane_ring(struct lane *lane, enum memory_kind kind, size_t slot_size,
                       size_t slot_count, bool always_registered);

static inline char *ring_slot(const struct ring *ring, size_t slot)
{
    return ring->memory.data + slot * ring->stride;
}

static inline void ring_fill(const struct ring *ring, size_t slot, size_t size, uint32_t payload,
                             uint64_t origin)
{
    memory_fill(&ring->memory, ring_slot(ring, slot), size, payload, origin);
}

/* Registers the ring if it has to be and is not, as after the endpoint was replaced. */
bool lane_register(struct lane *lane, struct ring *ring);

/* Sets up an operation to or from the lane's peer; the caller may then adjust the transfer. */
void lane_prepare(struct lane *lane, struct operation *operation, enum operation_kind kind,
                  int channel, const struct ring *ring, size_t slot, size_t size);
/* False for FI_EAGAIN. An error from the call ends the operation with it. */
bool lane_post(struct lane *lane, struct operation *operation);
/* The second half of that, for an inject that operation_post has returned `result` for. */
bool lane_count_post(struct lane *lane, struct operation *operation, ssize_t result);

static inline bool operation_has_ended(const struct operation *operation)
{
    return atomic_load_explicit(&operation->state, memory_order_acquire) == OPERATION_ENDED;
}

/* Takes an ended operation back. False, with the lane failed, unless it went well; for a receive
 * that includes its tag and having filled its buffer exactly. */
bool lane_collect(struct lane *lane, struct operation *operation);

uint32_t lane_payload(const struct lane *lane, uint64_t message);
/* Checks a slot's bytes and guards, and explains what it finds instead. */
bool lane_verify(struct lane *lane, const struct ring *ring, size_t slot, size_t size,
                 uint64_t message, uint64_t origin);

#endif
