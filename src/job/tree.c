#include "tree.h"

#include "fabdiag/protocol/nursery.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/version.h"
#include "sockets.h"

#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define BUILD_IDENTITY FABDIAG_VERSION "/" WORKER_PROTOCOL
#define LEAVING_PATIENCE_NS (10 * SECOND)

enum {
    MAX_STRANGERS = 512, /* more than any fanout */
    MAX_JOIN_BYTES = 512,
};

struct tree {
    uint32_t task;
    uint32_t task_count;
    uint32_t fanout;
    char token[BOOTSTRAP_VALUE_BYTES];
    struct channel *parent;
    struct channel **children;
    uint32_t child_count;
    uint32_t joined_count;
    int listener;
    bool listener_ready;
    ARRAY(struct channel *) strangers; /* connections that have not shown the token yet */
    struct frame_queue arriving;
    struct frame_queue reading; /* apart, so that a frame being read survives sending */
};

static uint32_t parent_of(const struct tree *tree, uint32_t task)
{
    return (task - 1) / tree->fanout;
}

static uint64_t first_child(const struct tree *tree)
{
    return (uint64_t)tree->task * tree->fanout + 1;
}

static struct channel *next_hop(const struct tree *tree, uint32_t target)
{
    for (; target > tree->task && target < tree->task_count; target = parent_of(tree, target))
        if (parent_of(tree, target) == tree->task)
            return tree->children[target - first_child(tree)];
    return tree->parent;
}

static void route(struct tree *tree, const struct frame *frame)
{
    uint32_t target = frame->header.address.to_task;
    if (target == tree->task || target == TO_ALL_TASKS)
        frame_queue_push(&tree->arriving, frame);
    else if (next_hop(tree, target))
        channel_send(next_hop(tree, target), frame);
    for (uint32_t i = 0; target == TO_ALL_TASKS && i < tree->child_count; i++)
        if (tree->children[i])
            channel_send(tree->children[i], frame);
}

void tree_send(struct tree *tree, enum frame_type type, struct frame_address address,
               const void *body, size_t size)
{
    address.from_task = tree->task;
    route(tree, &(struct frame){{size, type, address}, body});
}

void tree_send_json(struct tree *tree, enum frame_type type, struct frame_address address,
                    json_t *value)
{
    char *text = allocated(json_dumps(value, JSON_COMPACT));
    tree_send(tree, type, address, text, strlen(text));
    free(text);
    json_decref(value);
}

uint32_t tree_task(const struct tree *tree)
{
    return tree->task;
}

static bool publish(struct tree *tree, struct bootstrap *bootstrap, const struct params *params,
                    struct error *error)
{
    const struct bootstrap_component *component = bootstrap->component;
    struct phrase address;
    if (tree->child_count &&
        ((tree->listener =
              socket_listen(params_text(params, PARAM_CONTROL_INTERFACE), &address, error)) < 0 ||
         !component->put(bootstrap, phrase("fabdiag-address-%u", tree->task).text, address.text,
                         error)))
        return false;
    if (tree->task > 0)
        return true;
    uint64_t secret[2];
    if (getrandom(secret, sizeof secret, 0) != sizeof secret)
        return error_set(error, "cannot get random bytes for the control tree's token");
    TEXT_SET(tree->token, phrase("%016" PRIx64 "%016" PRIx64, secret[0], secret[1]).text);
    return component->put(bootstrap, "fabdiag-token", tree->token, error);
}

static bool join_parent(struct tree *tree, struct bootstrap *bootstrap, const struct params *params,
                        struct error *error)
{
    uint32_t parent = parent_of(tree, tree->task);
    char address[BOOTSTRAP_VALUE_BYTES] = "";
    if (!bootstrap->component->get(bootstrap, 0, "fabdiag-token", tree->token, error) ||
        !bootstrap->component->get(bootstrap, parent, phrase("fabdiag-address-%u", parent).text,
                                   address, error))
        return false;
    int connection =
        socket_connect(address, params_deadline_ns(params, PARAM_DEADLINE_STARTUP), error);
    if (connection < 0)
        return false;
    tree->parent = channel_open(connection);
    tree_send_json(tree, FRAME_JOIN, (struct frame_address){.to_task = parent},
                   json_pack("{ssss}", "token", tree->token, "build", BUILD_IDENTITY));
    return true;
}

struct tree *tree_open(struct bootstrap *bootstrap, const struct params *params,
                       struct error *error)
{
    struct tree *tree = NEW(struct tree);
    tree->task = bootstrap->task;
    tree->task_count = bootstrap->task_count;
    tree->fanout = (uint32_t)params_integer(params, PARAM_CONTROL_FANOUT);
    tree->listener = -1;
    if (first_child(tree) < tree->task_count)
        tree->child_count = SMALLER(tree->fanout, tree->task_count - first_child(tree));
    tree->children = allocate(tree->child_count, sizeof *tree->children);
    /* A task that failed must still reach the fence, or it would leave the others waiting. */
    bool published = tree->task_count == 1 || publish(tree, bootstrap, params, error);
    struct error fence_error;
    bool fenced = tree->task_count == 1 ||
                  bootstrap->component->fence(bootstrap, published ? error : &fence_error);
    if (!published || !fenced || (tree->task > 0 && !join_parent(tree, bootstrap, params, error))) {
        tree_close(tree);
        return NULL;
    }
    tree_send_json(tree, FRAME_HELLO, (struct frame_address){0},
                   json_pack("{so}", "host", json_text(host_name().text)));
    return tree;
}

void tree_watch(struct tree *tree, struct poller *poller)
{
    if (frame_queue_size(&tree->arriving) || frame_queue_size(&tree->reading))
        poller_wake_at(poller, 0);
    if (tree->parent)
        channel_watch(tree->parent, poller);
    for (uint32_t i = 0; i < tree->child_count; i++)
        if (tree->children[i])
            channel_watch(tree->children[i], poller);
    ARRAY_EACH(stranger, tree->strangers)
        channel_watch(*stranger, poller);
    if (tree->listener >= 0)
        poller_watch(poller, tree->listener, POLLIN, &tree->listener_ready);
}

/* A stranger gets one try, so timing the comparison tells it nothing that it could use. */
static bool admit(struct tree *tree, struct channel *channel, const struct frame *frame)
{
    json_t *join = frame->header.type == FRAME_JOIN ? frame_json(frame, 0) : NULL;
    uint64_t slot = frame->header.address.from_task - first_child(tree);
    bool ok = text_equal(json_get_text(join, "token"), tree->token) && slot < tree->child_count &&
              !tree->children[slot];
    if (ok && !text_equal(json_get_text(join, "build"), BUILD_IDENTITY))
        tree_send_json(tree, FRAME_ALARM, (struct frame_address){0},
                       json_pack("{sIss}", "task", (json_int_t)frame->header.address.from_task,
                                 "what", "runs another version of fabdiag"));
    json_decref(join);
    if (ok) {
        channel->largest_body = FRAME_MAX_BYTES;
        tree->children[slot] = channel;
        tree->joined_count++;
    }
    return ok;
}

static void stop_listening(struct tree *tree)
{
    ARRAY_EACH(stranger, tree->strangers)
        channel_close(*stranger);
    tree->strangers.count = 0;
    if (tree->listener >= 0)
        close(tree->listener);
    tree->listener = -1;
}

static void pump_strangers(struct tree *tree)
{
    int connection = tree->listener_ready ? socket_accept(tree->listener) : -1;
    tree->listener_ready = false;
    if (connection >= 0) {
        if (tree->strangers.count == MAX_STRANGERS)
            tree->strangers.items[0]->broken = true;
        ARRAY_PUSH(tree->strangers, channel_open(connection));
        tree->strangers.items[tree->strangers.count - 1]->largest_body = MAX_JOIN_BYTES;
    }
    for (size_t i = tree->strangers.count; i-- > 0;) {
        struct channel *stranger = tree->strangers.items[i];
        struct frame frame;
        bool has_spoken = channel_receive(stranger, &frame);
        if (!has_spoken && !stranger->broken)
            continue;
        ARRAY_REMOVE(tree->strangers, i);
        if (!has_spoken || !admit(tree, stranger, &frame))
            channel_close(stranger);
    }
    if (tree->joined_count == tree->child_count)
        stop_listening(tree);
}

/* False if the channel has just broken. */
static bool pump_channel(struct tree *tree, struct channel *channel)
{
    if (!channel || channel->broken)
        return true;
    struct frame frame;
    while (channel_receive(channel, &frame))
        if (frame.header.address.to_task != TO_ALL_TASKS || channel == tree->parent)
            route(tree, &frame);
    return !channel->broken;
}

void tree_pump(struct tree *tree)
{
    pump_strangers(tree);
    if (!pump_channel(tree, tree->parent))
        tree_send(tree, FRAME_STOP, (struct frame_address){.to_task = TO_ALL_TASKS}, NULL, 0);
    for (uint32_t i = 0; i < tree->child_count; i++)
        if (!pump_channel(tree, tree->children[i]))
            tree_send_json(
                tree, FRAME_ALARM, (struct frame_address){0},
                json_pack("{sIss}", "task", (json_int_t)first_child(tree) + i, "what", "is lost"));
}

bool tree_receive(struct tree *tree, struct frame *frame)
{
    if (!frame_queue_size(&tree->reading)) {
        struct frame_queue empty = tree->reading;
        tree->reading = tree->arriving;
        tree->arriving = empty;
    }
    return frame_queue_pop(&tree->reading, frame);
}

static bool has_children_left(const struct tree *tree)
{
    for (uint32_t i = 0; i < tree->child_count; i++)
        if (tree->children[i] && !tree->children[i]->broken)
            return true;
    return tree->listener >= 0;
}

/* A launcher may kill the other tasks once one has exited, before they have cleaned up. Children
 * that have not even joined yet must find their parent too, or they would report it missing. */
static void await_children(struct tree *tree)
{
    struct poller poller = {0};
    int64_t deadline = clock_now_ns() + LEAVING_PATIENCE_NS;
    for (int64_t told = -1; has_children_left(tree) && clock_now_ns() < deadline;) {
        if (told != tree->joined_count)
            tree_send(tree, FRAME_STOP, (struct frame_address){.to_task = TO_ALL_TASKS}, NULL, 0);
        told = tree->joined_count;
        for (struct frame unread; tree_receive(tree, &unread);)
            continue;
        tree_watch(tree, &poller);
        poller_wake_at(&poller, deadline);
        poller_wait(&poller);
        tree_pump(tree);
    }
    poller_free(&poller);
}

void tree_close(struct tree *tree)
{
    if (!tree)
        return;
    await_children(tree);
    stop_listening(tree);
    if (tree->parent)
        channel_flush(tree->parent);
    channel_close(tree->parent);
    for (uint32_t i = 0; i < tree->child_count; i++)
        channel_close(tree->children[i]);
    frame_queue_free(&tree->arriving);
    frame_queue_free(&tree->reading);
    free(tree->strangers.items);
    free(tree->children);
    free(tree);
}
