#include "fabdiag/control/tree.h"

#include "fabdiag/params/task_settings.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/sockets.h"
#include "heartbeat.h"
#include "wireup.h"

#include <stdarg.h>
#include <string.h>

#define LEAVING_PATIENCE_NS (10 * SECOND)

enum {
    /* A parent whose node answers may only be waiting for somebody to read its output. */
    LIMITS_FOR_A_PARENT = 10
};

struct neighbour {
    struct channel *channel; /* NULL until it has joined */
    int64_t silence_ns;
};

struct tree {
    const struct job_options *options;
    uint32_t task;
    uint32_t task_count;
    uint32_t fanout;
    struct wireup wireup; /* whose acceptor stays until every child has joined */
    struct heartbeat heartbeat;
    struct neighbour parent;
    struct neighbour *children;
    uint32_t child_count;
    uint32_t joined_count;
    bool was_told_to_stop;
    bool has_lost_root;
    struct frame_queue arriving;
    struct frame_queue reading; /* apart, so that a frame being read survives sending */
};

static uint32_t parent_of(const struct tree *tree, uint32_t task)
{
    return task ? (task - 1) / tree->fanout : 0;
}

static uint64_t first_child(const struct tree *tree)
{
    return (uint64_t)tree->task * tree->fanout + 1;
}

static bool is_connected(const struct neighbour *neighbour)
{
    return neighbour->channel && !neighbour->channel->broken;
}

static struct channel *next_hop(const struct tree *tree, uint32_t target)
{
    for (; target > tree->task && target < tree->task_count; target = parent_of(tree, target))
        if (parent_of(tree, target) == tree->task)
            return tree->children[target - first_child(tree)].channel;
    return tree->parent.channel;
}

static void route(struct tree *tree, const struct frame *frame)
{
    uint32_t target = frame->header.address.to_task;
    /* Only the first order to stop counts. It has a body if its sender has lost its parent. */
    if (frame->header.type == FRAME_STOP && !tree->was_told_to_stop)
        tree->has_lost_root = frame->header.size > 0;
    tree->was_told_to_stop |= frame->header.type == FRAME_STOP;
    if (target == tree->task || target == TO_ALL_TASKS)
        frame_queue_push(&tree->arriving, frame);
    else if (next_hop(tree, target))
        channel_send(next_hop(tree, target), frame);
    for (uint32_t i = 0; target == TO_ALL_TASKS && i < tree->child_count; i++)
        if (tree->children[i].channel)
            channel_send(tree->children[i].channel, frame);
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

bool tree_has_lost_root(const struct tree *tree)
{
    return tree->has_lost_root;
}

void tree_warn(const struct tree *tree, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tree->options->warn(text);
}

void tree_flush(struct tree *tree)
{
    for (uint32_t i = 0; i < tree->child_count; i++)
        if (is_connected(&tree->children[i]))
            channel_flush(tree->children[i].channel);
}

struct tree_place tree_place(const struct tree *tree)
{
    struct tree_place place = {parent_of(tree, tree->task), first_child(tree), tree->child_count,
                               0};
    for (uint64_t task = first_child(tree); task < tree->task_count; task = task * tree->fanout + 1)
        place.levels_below++;
    return place;
}

void tree_stop_admitting(struct tree *tree)
{
    acceptor_close(tree->wireup.acceptor);
    tree->wireup.acceptor = NULL;
}

struct tree *tree_open(struct bootstrap *bootstrap, const struct job_options *options, int signals,
                       struct error *error)
{
    struct tree *tree = NEW(struct tree);
    *tree =
        (struct tree){options, bootstrap->task, bootstrap->task_count,
                      .fanout = (uint32_t)params_integer(options->params, PARAM_CONTROL_FANOUT)};
    if (first_child(tree) < tree->task_count)
        tree->child_count = SMALLER(tree->fanout, tree->task_count - first_child(tree));
    tree->children = allocate(tree->child_count, sizeof *tree->children);
    struct wireup_request request = {bootstrap, options, signals, parent_of(tree, tree->task),
                                     tree->child_count > 0};
    if (!wireup_make(&tree->wireup, &request, error)) {
        tree_stop_admitting(tree);
        tree_close(tree);
        return NULL;
    }
    tree->parent.channel = tree->wireup.parent;
    tree->heartbeat = heartbeat_start(options->params);
    tree_send_json(tree, FRAME_HELLO, (struct frame_address){0},
                   json_pack("{soso}", "host", json_text(host_name().text), "settings",
                             task_settings_describe()));
    return tree;
}

void tree_watch(struct tree *tree, struct poller *poller)
{
    if (frame_queue_size(&tree->arriving) || frame_queue_size(&tree->reading))
        poller_wake_at(poller, 0);
    if (tree->parent.channel)
        channel_watch(tree->parent.channel, poller);
    for (uint32_t i = 0; i < tree->child_count; i++)
        if (tree->children[i].channel)
            channel_watch(tree->children[i].channel, poller);
    acceptor_watch(tree->wireup.acceptor, poller);
    if (tree->task_count > 1)
        heartbeat_watch(&tree->heartbeat, poller);
}

static void raise_alarm(struct tree *tree, uint64_t task, const char *what, bool is_stopped)
{
    tree_send_json(tree, FRAME_ALARM, (struct frame_address){0},
                   json_pack("{sIsosb}", "task", (json_int_t)task, "what", json_text(what),
                             "stopped", is_stopped));
}

static void admit_children(struct tree *tree)
{
    for (struct arrival arrival; acceptor_admit(tree->wireup.acceptor, &arrival);) {
        uint64_t slot = arrival.task - first_child(tree);
        if (slot >= tree->child_count || tree->children[slot].channel) {
            channel_close(arrival.channel);
            continue;
        }
        if (!arrival.is_same_build)
            raise_alarm(tree, arrival.task, "runs another version of fabdiag", false);
        tree->children[slot].channel = arrival.channel;
        tree->joined_count++;
    }
    if (tree->joined_count == tree->child_count)
        tree_stop_admitting(tree);
}

static void listen_to(struct tree *tree, struct neighbour *neighbour)
{
    for (struct frame frame; channel_receive(neighbour->channel, &frame);) {
        neighbour->silence_ns = 0;
        if (frame.header.type != FRAME_BEAT &&
            (frame.header.address.to_task != TO_ALL_TASKS || neighbour == &tree->parent))
            route(tree, &frame);
    }
}

static void tend_child(struct tree *tree, uint32_t index, int64_t silence_ns)
{
    struct neighbour *child = &tree->children[index];
    child->silence_ns += silence_ns;
    listen_to(tree, child);
    if (child->channel->broken) {
        raise_alarm(tree, first_child(tree) + index, "is lost", false);
    } else if (silence_ns && child->silence_ns >= tree->heartbeat.limit_ns) {
        bool is_stopped = heartbeat_reaches_node(&tree->heartbeat, child->channel);
        raise_alarm(tree, first_child(tree) + index,
                    is_stopped ? "has stopped answering, though its node still does"
                               : phrase("cannot be reached from %s", host_name().text).text,
                    is_stopped);
        child->channel->broken = true;
    } else if (silence_ns) {
        heartbeat_send(child->channel);
    }
}

/* The coordinator reports every lost task but itself, so only that loss is reported here. */
static void report_parent(const struct tree *tree, const char *what)
{
    if (tree->task == 1 && !tree->was_told_to_stop)
        tree->options->warn(phrase("task 0 on %.100s %s", tree->wireup.parent_host, what).text);
}

static void tend_parent(struct tree *tree, int64_t silence_ns)
{
    struct neighbour *parent = &tree->parent;
    int64_t limit = tree->heartbeat.limit_ns;
    parent->silence_ns += silence_ns;
    listen_to(tree, parent);
    bool is_overdue = silence_ns && parent->silence_ns >= limit;
    if (parent->channel->broken) {
        report_parent(tree, "is lost");
    } else if (is_overdue && !heartbeat_reaches_node(&tree->heartbeat, parent->channel)) {
        report_parent(tree, phrase("cannot be reached from %s", host_name().text).text);
        parent->channel->broken = true;
    } else if (is_overdue && parent->silence_ns >= LIMITS_FOR_A_PARENT * limit) {
        report_parent(tree, "still does not answer, so the other tasks end");
        parent->channel->broken = true;
    } else if (is_overdue && parent->silence_ns - silence_ns < limit) {
        report_parent(tree, "has stopped answering, though its node still does");
    }
    if (parent->channel->broken)
        tree_send(tree, FRAME_STOP, (struct frame_address){.to_task = TO_ALL_TASKS}, &(bool){true},
                  sizeof(bool));
    else if (silence_ns)
        heartbeat_send(parent->channel);
}

void tree_pump(struct tree *tree)
{
    int64_t silence_ns = heartbeat_tick(&tree->heartbeat);
    admit_children(tree);
    if (is_connected(&tree->parent))
        tend_parent(tree, silence_ns);
    for (uint32_t i = 0; i < tree->child_count; i++)
        if (is_connected(&tree->children[i]))
            tend_child(tree, i, silence_ns);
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
        if (is_connected(&tree->children[i]))
            return true;
    return tree->wireup.acceptor != NULL;
}

/* A launcher may kill the other tasks once one has exited, before they have cleaned up. Children
 * that have not even joined yet must find their parent too, or they would report it missing. */
static bool await_children(struct tree *tree)
{
    bool has_stopped_task = false;
    struct poller poller = {0};
    int64_t deadline = clock_now_ns() + LEAVING_PATIENCE_NS;
    for (int64_t told = -1; has_children_left(tree) && clock_now_ns() < deadline;) {
        if (told != tree->joined_count)
            tree_send(tree, FRAME_STOP, (struct frame_address){.to_task = TO_ALL_TASKS}, NULL, 0);
        told = tree->joined_count;
        tree_watch(tree, &poller);
        poller_wake_at(&poller, deadline);
        poller_wait(&poller);
        tree_pump(tree);
        for (struct frame frame; tree_receive(tree, &frame);) {
            json_t *alarm = frame.header.type == FRAME_ALARM ? frame_json(&frame, 0) : NULL;
            has_stopped_task |= json_get_flag(alarm, "stopped");
            json_decref(alarm);
        }
    }
    poller_free(&poller);
    return has_stopped_task;
}

bool tree_close(struct tree *tree)
{
    bool has_stopped_task = await_children(tree);
    tree_stop_admitting(tree);
    if (tree->parent.channel)
        channel_flush(tree->parent.channel);
    channel_close(tree->parent.channel);
    for (uint32_t i = 0; i < tree->child_count; i++)
        channel_close(tree->children[i].channel);
    frame_queue_free(&tree->arriving);
    frame_queue_free(&tree->reading);
    free(tree->children);
    free(tree);
    return has_stopped_task;
}
