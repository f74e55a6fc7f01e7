/* One task of `fabdiag stacks`. Task 0 waits for all to join, and tells the first of each node to
 * read its processes. Each task then sends its parent one collection for itself and all below. */
#include "collection.h"
#include "fabdiag/stacks/finder.h"

#include "fabdiag/control/tree.h"
#include "fabdiag/launch/startup_wait.h"
#include "fabdiag/unwind/sampling.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/signals.h"
#include "fabdiag/util/sockets.h"

#include <signal.h>
#include <unistd.h>

#define SAMPLING_LIMIT_NS (60 * SECOND)
#define LIMIT_PER_LEVEL_NS (5 * SECOND)

struct task {
    const struct stacks_request *request;
    struct bootstrap bootstrap;
    struct tree *tree;
    struct tree_place place;
    struct poller poller;
    int signals;
    int signal_number;
    json_t *hosts;    /* on task 0: by task, once it has joined */
    json_t *unjoined; /* on task 0: the tasks that are yet to join or be lost, as keys */
    json_t *awaited;  /* the children that are yet to answer or be lost, as keys */
    bool has_order;
    bool is_stopping;
    struct found_processes found;
    struct sampling *sampling;
    struct collection collection;
};

static struct phrase key_of(uint64_t task)
{
    return phrase("%llu", (unsigned long long)task);
}

static json_t *make_task_set(uint64_t first, uint32_t count)
{
    json_t *set = json_object();
    for (uint32_t i = 0; i < count; i++)
        json_object_set_new(set, key_of(first + i).text, json_true());
    return set;
}

static void start_sampling(struct task *self)
{
    const struct stacks_request *request = self->request;
    struct error error;
    if (!finder_search(request->target, request->launch, &self->found, &error)) {
        self->collection.error = text_copy(error.text);
        return;
    }
    struct sampling_target *targets = allocate(self->found.all.count, sizeof *targets);
    for (size_t i = 0; i < self->found.all.count; i++)
        targets[i].process = self->found.all.items[i].id;
    self->sampling = sampling_start(targets, self->found.all.count, SAMPLING_LIMIT_NS);
    free(targets);
}

static void finish_sampling(struct task *self)
{
    ARRAY_EACH(process, self->found.all) {
        const struct launcher_identity *identity = &process->identity;
        /* Without a launcher's ranks, numbers that no other task gives. */
        size_t number = (size_t)(process - self->found.all.items) * self->bootstrap.task_count +
                        self->bootstrap.task;
        collection_note_launch(&self->collection, identity->launch.text, identity->rank_count);
        stack_merge_add(&self->collection.merge, identity->rank < 0 ? (int)number : identity->rank,
                        host_name().text, process->id,
                        sampling_result(self->sampling, process->id));
    }
    sampling_free(self->sampling);
    self->sampling = NULL;
}

/* Alarms go to task 0, but it is the lost task's parent that waits. */
static void announce_loss(struct task *self, int64_t task)
{
    json_object_del(self->unjoined, key_of((uint64_t)task).text);
    tree_send_json(self->tree, FRAME_NOTE, (struct frame_address){.to_task = TO_ALL_TASKS},
                   json_pack("{sI}", "task", (json_int_t)task));
}

static void take_frame(struct task *self, const struct frame *frame)
{
    json_t *body = frame_json(frame, 0);
    uint32_t sender = frame->header.address.from_task;
    switch (frame->header.type) {
    case FRAME_HELLO:
        json_array_set_new(self->hosts, sender, json_text(json_get_text(body, "host")));
        json_object_del(self->unjoined, key_of(sender).text);
        break;
    case FRAME_ALARM:
        announce_loss(self, json_get_integer(body, "task"));
        self->bootstrap.must_abort |= json_get_flag(body, "stopped");
        break;
    case FRAME_NOTE:
        json_object_del(self->awaited, key_of((uint64_t)json_get_integer(body, "task")).text);
        break;
    case FRAME_ORDER:
        self->has_order = true;
        if (json_get_flag(body, "reads"))
            start_sampling(self);
        break;
    case FRAME_SAMPLE:
        stack_merge_add_part(&self->collection.merge, body);
        break;
    case FRAME_REPLY:
        collection_add(&self->collection, body);
        json_object_del(self->awaited, key_of(sender).text);
        break;
    default:
        self->is_stopping |= frame->header.type == FRAME_STOP;
        break;
    }
    json_decref(body);
}

/* False once the deadline has passed, or the task is to stop. */
static bool take_turn(struct task *self, int64_t deadline_ns)
{
    poller_watch(&self->poller, self->signals, POLLIN, &(bool){false});
    tree_watch(self->tree, &self->poller);
    if (self->sampling)
        sampling_watch(self->sampling, &self->poller);
    poller_wake_at(&self->poller, SMALLER(deadline_ns, clock_now_ns() + 10 * SECOND));
    poller_wait(&self->poller);
    self->signal_number = signals_read(self->signals);
    self->is_stopping |= self->signal_number != 0;
    tree_pump(self->tree);
    for (struct frame frame; tree_receive(self->tree, &frame);)
        take_frame(self, &frame);
    if (self->sampling && sampling_is_done(self->sampling))
        finish_sampling(self);
    return !self->is_stopping && clock_now_ns() < deadline_ns;
}

/* A process can have only one tracer, so one task reads each node. */
static void give_orders(struct task *self)
{
    int64_t deadline =
        clock_now_ns() + startup_wait_limit_ns(&self->bootstrap, self->request->options->params);
    while (json_object_size(self->unjoined) && take_turn(self, deadline))
        continue;
    json_t *seen = json_object();
    for (uint32_t task = 0; task < self->bootstrap.task_count; task++) {
        const char *host = json_item_text(self->hosts, task);
        if (*host)
            tree_send_json(self->tree, FRAME_ORDER, (struct frame_address){.to_task = task},
                           json_pack("{sb}", "reads", !json_object_get(seen, host)));
        else
            announce_loss(self, task);
        json_object_set_new(seen, host, json_true());
    }
    json_decref(seen);
}

static void collect(struct task *self)
{
    while (!self->has_order && !self->is_stopping)
        take_turn(self, INT64_MAX);
    int64_t deadline =
        clock_now_ns() + SAMPLING_LIMIT_NS + (self->place.levels_below + 1) * LIMIT_PER_LEVEL_NS;
    while (!self->is_stopping && (self->sampling || json_object_size(self->awaited)) &&
           take_turn(self, deadline))
        continue;
    ARRAY_PUSH(self->collection.answered_tasks.all, (int)self->bootstrap.task);
}

static void serve(struct task *self)
{
    /* Slurm's PMIx kills the whole step when a task dies with it open. */
    bootstrap_close(&self->bootstrap);
    collect(self);
    if (self->is_stopping)
        return;
    struct frame_address parent = {.to_task = self->place.parent};
    json_t *parts = stack_merge_pack(&self->collection.merge);
    for (size_t i = 0; i < json_array_size(parts); i++)
        tree_send_json(self->tree, FRAME_SAMPLE, parent, json_incref(json_array_get(parts, i)));
    json_decref(parts);
    tree_send_json(self->tree, FRAME_REPLY, parent, collection_pack(&self->collection));
    while (take_turn(self, INT64_MAX))
        continue;
}

static void lead(struct task *self, struct stacks_outcome *outcome)
{
    const struct stacks_request *request = self->request;
    outcome->ending = STACKS_BAD_REQUEST;
    if (!request->check(request->context, &outcome->error))
        return;
    self->hosts = json_array();
    self->unjoined = make_task_set(0, self->bootstrap.task_count);
    for (uint32_t task = 0; task < self->bootstrap.task_count; task++)
        json_array_append_new(self->hosts, json_string(""));
    give_orders(self);
    collect(self);
    outcome->ending = STACKS_BROKEN;
    json_t *document = self->is_stopping
                           ? NULL
                           : collection_conclude(&self->collection, request, self->hosts, outcome);
    if (document)
        request->report(request->context, document);
    json_decref(document);
}

static bool join(struct task *self, struct error *error)
{
    const struct job_options *options = self->request->options;
    json_t *reasons = json_array();
    bool ok = bootstrap_open(&self->bootstrap, options->params, reasons, error);
    json_decref(reasons);
    if (!ok)
        return false;
    self->signals = signals_take_over();
    signal(SIGCHLD, SIG_DFL); /* an ignored one is inherited, and makes waitpid fail */
    self->tree = tree_open(&self->bootstrap, options, self->signals, error);
    if (!self->tree) {
        self->signal_number = signals_read(self->signals);
        return false;
    }
    self->place = tree_place(self->tree);
    self->awaited = make_task_set(self->place.first_child, self->place.child_count);
    return true;
}

void stacks_run(const struct stacks_request *request, struct stacks_outcome *outcome)
{
    struct task *self = NEW(struct task);
    *self = (struct task){request, .signals = -1};
    *outcome = (struct stacks_outcome){.ending = STACKS_SERVED};
    if (!join(self, &outcome->error))
        outcome->ending = STACKS_BROKEN;
    else if (self->bootstrap.task == 0)
        lead(self, outcome);
    else
        serve(self);
    outcome->signal_number = self->signal_number;
    sampling_free(self->sampling);
    if (self->tree)
        tree_close(self->tree);
    bootstrap_close(&self->bootstrap);
    if (self->bootstrap.is_abandoned)
        return; /* a thread still uses it */
    if (self->signals >= 0)
        close(self->signals);
    collection_free(&self->collection);
    poller_free(&self->poller);
    json_decref(self->hosts);
    json_decref(self->unjoined);
    json_decref(self->awaited);
    free(self->found.all.items);
    free(self);
}
