#include "fabdiag/watch/agent/nic_pool.h"

#include "discovery.h"
#include "fabdiag/host/nics.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/sockets.h"

#include <unistd.h>

#define GATHERING_TIMEOUT_NS (5 * SECOND)
#define ANSWER_TIMEOUT_NS (300 * MILLISECOND)
#define RETRY_NS (100 * MILLISECOND)

struct node {
    struct channel *channel;
    uint32_t task;
    json_t *reading;
    bool has_answered;
};

struct nic_pool {
    struct discovery discovery;
    ARRAY(struct node) nodes; /* by task */
    struct poller poller;
};

static json_t *read_node(const struct params *params)
{
    return json_pack("{soso}", "host", json_text(host_name().text), "nics",
                     nics_read(params_text(params, PARAM_HOST_SYSFS), NULL));
}

bool nic_pool_serve(const struct params *params, int signals, struct error *error)
{
    struct discovery discovery;
    discovery_init(&discovery, params, "top", getpid());
    struct poller poller = {0};
    struct channel *hub = NULL;
    bool has_signal = false;
    int64_t deadline = clock_now_ns() + params_deadline_ns(params, PARAM_DEADLINE_STARTUP);
    while (!has_signal && (hub ? !hub->broken : clock_now_ns() < deadline)) {
        hub = hub ? hub : discovery_join(&discovery);
        if (hub)
            channel_watch(hub, &poller);
        else
            poller_wake_at(&poller, clock_now_ns() + RETRY_NS);
        poller_watch(&poller, signals, POLLIN, &has_signal);
        poller_wait(&poller);
        for (struct frame frame; hub && channel_receive(hub, &frame);)
            channel_send_json(hub, FRAME_SAMPLE, read_node(params));
    }
    bool has_joined = hub || has_signal;
    channel_close(hub);
    poller_free(&poller);
    discovery_clear(&discovery);
    return has_joined ||
           error_set(error,
                     "on %s: task 0 cannot be found; all nodes must share the folder view.folder",
                     host_name().text);
}

static int by_task(const void *left, const void *right)
{
    return COMPARE(((const struct node *)left)->task, ((const struct node *)right)->task);
}

static void take_turn(struct nic_pool *pool, int64_t deadline_ns)
{
    acceptor_watch(pool->discovery.acceptor, &pool->poller);
    ARRAY_EACH(node, pool->nodes)
        channel_watch(node->channel, &pool->poller);
    poller_wake_at(&pool->poller, deadline_ns);
    poller_wait(&pool->poller);
    for (struct arrival arrival; acceptor_admit(pool->discovery.acceptor, &arrival);)
        ARRAY_PUSH(pool->nodes, (struct node){arrival.channel, arrival.task, .has_answered = true});
    ARRAY_EACH(node, pool->nodes) {
        for (struct frame frame; channel_receive(node->channel, &frame);
             node->has_answered = true) {
            json_decref(node->reading);
            node->reading = frame_json(&frame, 0);
        }
    }
}

struct nic_pool *nic_pool_open(const struct params *params, struct error *error)
{
    struct nic_pool *pool = NEW(struct nic_pool);
    discovery_init(&pool->discovery, params, "top", getpid());
    if (!discovery_announce(&pool->discovery, true, error)) {
        nic_pool_close(pool);
        return NULL;
    }
    int64_t deadline = clock_now_ns() + GATHERING_TIMEOUT_NS;
    while (pool->nodes.count + 1 < pool->discovery.task_count && clock_now_ns() < deadline)
        take_turn(pool, deadline);
    return pool;
}

void nic_pool_close(struct nic_pool *pool)
{
    if (!pool)
        return;
    ARRAY_EACH(node, pool->nodes) {
        channel_close(node->channel);
        json_decref(node->reading);
    }
    discovery_clear(&pool->discovery);
    poller_free(&pool->poller);
    free(pool->nodes.items);
    free(pool);
}

static bool all_have_answered(const struct nic_pool *pool)
{
    ARRAY_EACH(node, pool->nodes)
        if (!node->has_answered && !node->channel->broken)
            return false;
    return true;
}

/* A node with several tasks is shown once. */
static void add_node(json_t *all, json_t *hosts_seen, const json_t *reading, bool is_fresh)
{
    const char *host = json_get_text(reading, "host");
    if (!*host || json_object_get(hosts_seen, host))
        return;
    json_object_set_new(hosts_seen, host, json_true());
    if (!is_fresh)
        json_array_append_new(all, json_pack("{ssss}", "name", host, "state", "silent"));
    json_t *nic = NULL;
    for (size_t i = 0; is_fresh && (nic = json_array_get(json_object_get(reading, "nics"), i));
         i++) {
        if (text_equal(json_get_text(nic, "kind"), "loopback"))
            continue;
        json_set_text(nic, "name", phrase("%s %s", host, json_get_text(nic, "name")).text);
        json_array_append(all, nic);
    }
}

json_t *nic_pool_read(struct nic_pool *pool)
{
    take_turn(pool, 0);
    ARRAY_EACH(node, pool->nodes) {
        if (node->has_answered)
            channel_send(node->channel, &(struct frame){{.type = FRAME_POLL}, ""});
        node->has_answered = false;
    }
    int64_t deadline = clock_now_ns() + ANSWER_TIMEOUT_NS;
    while (!all_have_answered(pool) && clock_now_ns() < deadline)
        take_turn(pool, deadline);
    json_t *all = json_array();
    json_t *hosts_seen = json_object();
    json_t *own = read_node(pool->discovery.params);
    add_node(all, hosts_seen, own, true);
    if (pool->nodes.count)
        qsort(pool->nodes.items, pool->nodes.count, sizeof *pool->nodes.items, by_task);
    ARRAY_EACH(node, pool->nodes)
        add_node(all, hosts_seen, node->reading, node->has_answered);
    if (pool->nodes.count + 1 < pool->discovery.task_count)
        json_array_append_new(
            all,
            json_pack(
                "{ssss}", "name",
                phrase("%zu more tasks", pool->discovery.task_count - pool->nodes.count - 1).text,
                "state", "silent"));
    json_decref(own);
    json_decref(hosts_seen);
    return all;
}
