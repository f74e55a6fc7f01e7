/* rank.h - the state of a worker process and of the ranks that it hosts.
 * Only the main thread changes any of it, except where a member says otherwise. */
#ifndef FABDIAG_WORKER_RANK_H
#define FABDIAG_WORKER_RANK_H

#include "fabdiag/protocol/frame.h"
#include "fabdiag/protocol/page.h"
#include "fabdiag/providers/providers.h"
#include "fabdiag/util/list.h"

#include <pthread.h>
#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>

struct completion_method;
struct endpoint_type;
struct operation;

/* A registration that a scenario once made, by which a later one is known to be a cache hit. */
struct past_registration {
    const char *start;
    size_t size;
    uint64_t key;
    const struct fid_mr *handle; /* only ever compared */
    uint64_t last_use;           /* by the domain's count of registrations */
    bool may_be_dropped;
};

struct domain {
    struct fi_info *info;
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    int users;
    _Atomic uint64_t next_key; /* any thread */
    uint64_t freed_key; /* by the last region to close, unless it has been taken again; else 0 */
    ARRAY(struct past_registration) past_registrations;
    uint64_t registrations_made;
    const struct extension_ops *extension_ops; /* NULL unless the provider has an extension */
    struct cache_state cache;                  /* as that has it */
};

/* Where an operation for a peer is posted, and with what address. */
struct route {
    struct fid_ep *endpoint;
    fi_addr_t address;
};

struct peer {
    bool known;
    bool is_reachable; /* through `route`, from the present endpoint */
    struct fabric_address address;
    struct route route;
    uint32_t incarnation;  /* counts its addresses */
    struct list transmits; /* that libfabric has not accepted yet */
};

enum {
    POOL_CHUNKS = 20
};

/* Operations stay where they are for good, so any context can be checked before it is trusted. */
struct operation_pool {
    struct operation *chunks[POOL_CHUNKS];
    _Atomic size_t chunk_count;
    size_t used_in_last_chunk;
    struct list returned;
};

/* What a queue entry, or a failed call, said. */
struct outcome {
    int status;
    int provider_errno;
    uint64_t flags;
    size_t length;
    size_t overflow;
    char *buffer;
    uint64_t tag;
    uint64_t data;
};

struct handed_over {
    struct operation *operation;
    struct outcome outcome;
};

struct mapped_key {
    struct remote_region region;
    uint64_t key;
};

/* An operation to post the moment that another's success is read, before any bookkeeping. */
struct prompt_answer {
    const void *context; /* of that other; NULL while there is none */
    struct operation *operation;
    bool was_tried;
    ssize_t result; /* of its call */
};

struct rank {
    int32_t number;
    struct process *process;
    struct page *page;
    struct page_thread *recorder; /* the main thread's */
    struct open_command settings;
    struct provider provider;

    struct domain *domain;
    bool is_setting_up;
    const struct endpoint_type *endpoint_type;
    const struct completion_method *completion;
    struct fid_ep *endpoint; /* NULL while closed */
    struct fid_av *address_vector;
    struct fid_cq *transmit_queue;
    struct fid_cq *receive_queue; /* the same one, unless they are separate */
    struct fabric_address address;
    ARRAY(struct peer) peers;
    struct prompt_answer prompt_answer;
    _Atomic bool transmit_paused;
    _Atomic bool receive_paused;
    _Atomic bool has_injected; /* any thread */

    struct operation_pool pool;
    ARRAY(struct operation *) numbered; /* a scenario's operations */
    struct list receives;               /* that libfabric has not accepted yet */
    struct list posted;
    struct list post_requests; /* post commands that are not answered yet */
    size_t waiting_count;
    uint64_t completions_reported;
    struct list traffic;
    uint32_t recorders_in_use; /* a bit for each of page->threads */

    pthread_mutex_t lock; /* for the three below, which any thread may change */
    struct list registrations;
    ARRAY(struct mapped_key) mapped_keys;
    ARRAY(struct handed_over) handed_over; /* completions for the main thread to deal with */
    _Atomic bool has_handed_over;
};

struct process {
    struct channel *channel;
    pthread_mutex_t send_lock;
    struct rank *ranks;
    size_t rank_count;
    bool is_prepared;
    struct gpu *gpu; /* NULL unless the case has device memory */
    ARRAY(struct buffer *) buffers;
    ARRAY(struct registration *) regions;
    struct list quarantine;
    size_t quarantined_bytes;
    size_t quarantined_count;
};

static inline bool rank_is_paused(const struct rank *rank)
{
    return rank->transmit_paused && rank->receive_paused;
}

static inline bool rank_demands(const struct rank *rank, int mr_mode_bit)
{
    return rank->domain->info->domain_attr->mr_mode & mr_mode_bit;
}

static inline ssize_t call_returned(struct page_thread *recorder, ssize_t result)
{
    page_set_call(recorder, CALL_NONE);
    return result;
}

/* Makes a call where the agent's watchdog can see it. */
#define WATCHED(recorder, function, ...) \
    (page_set_call(recorder, CALL_##function), call_returned(recorder, function(__VA_ARGS__)))

#endif
