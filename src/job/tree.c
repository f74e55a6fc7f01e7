#include "tree.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/sockets.h"
#include "gate.h"

#include <string.h>

#define LEAVING_PATIENCE_NS (10 * SECOND)

struct tree {
    uint32_t task;
    uint32_t task_count;
    uint32_t fanout;
    char token[BOOTSTRAP_VALUE_BYTES];
    struct channel *parent;
    struct channel **children;
    uint32_t child_count;
    uint32_t joined_count;
    struct gate *gate; /* until every child has joined */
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

struct tree_place tree_place(const struct tree *tree)
{
    struct tree_place place = {tree->task ? parent_of(tree, tree->task) : 0, first_child(tree),
                               tree->child_count, 0};
    for (uint64_t task = first_child(tree); task < tree->task_count; task = task * tree->fanout + 1)
        place.levels_below++;
    return place;
}

static bool publish(struct tree *tree, struct bootstrap *bootstrap, const struct params *params,
                    struct error *error)
{
    const struct bootstrap_component *component = bootstrap->component;
    struct phrase address;
    if (tree->child_count &&
        (!(tree->gate = gate_open(params_text(params, PARAM_CONTROL_INTERFACE), tree->token,
                                  &address, error)) ||
         !component->put(bootstrap, phrase("fabdiag-address-%u", tree->task).text, address.text,
                         error)))
        return false;
    if (tree->task > 0)
        return true;
    struct phrase token;
    if (!gate_make_token(&token, error))
        return false;
    TEXT_SET(tree->token, token.text);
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
        return error_set(error,
                         "%s cannot reach its parent task at %s: %s; choose a network with "
                         "--set control.interface=NAME",
                         host_name().text, address, error->text);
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
    gate_watch(tree->gate, poller);
}

static void admit_children(struct tree *tree)
{
    for (struct arrival arrival; gate_admit(tree->gate, &arrival);) {
        uint64_t slot = arrival.task - first_child(tree);
        if (slot >= tree->child_count || tree->children[slot]) {
            channel_close(arrival.channel);
            continue;
        }
        if (!arrival.is_same_build)
            tree_send_json(tree, FRAME_ALARM, (struct frame_address){0},
                           json_pack("{sIss}", "task", (json_int_t)arrival.task, "what",
                                     "runs another version of fabdiag"));
        tree->children[slot] = arrival.channel;
        tree->joined_count++;
    }
    if (tree->joined_count == tree->child_count) {
        gate_close(tree->gate);
        tree->gate = NULL;
    }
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
    admit_children(tree);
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
    return tree->gate != NULL;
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
    gate_close(tree->gate);
    if (tree->parent)
        channel_flush(tree->parent);
    channel_close(tree->parent);
    for (uint32_t i = 0; i < tree->child_count; i++)
        channel_close(tree->children[i]);
    frame_queue_free(&tree->arriving);
    frame_queue_free(&tree->reading);

    free(tree->children);
    free(tree);
}
