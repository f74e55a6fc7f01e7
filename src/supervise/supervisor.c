#include "fabdiag/supervise/supervisor.h"

#include "fabdiag/util/clock.h"
#include "local_sample.h"

#define TICK_NS (20 * MILLISECOND)
/* Set-up has only long deadlines, and needs all the CPU that it can get. */
#define SET_UP_TICK_NS (100 * MILLISECOND)
/* Longer gaps mean that the agent itself was stopped or starved, and saw nothing. */
#define LONGEST_TICK_NS (200 * MILLISECOND)

enum {
    MOST_IDLE_FORK_SERVERS = 12
};

struct supervisor {
    const struct job_options *options;
    struct tree *tree;
    struct fork_server *plain;
    struct list fork_servers; /* the most recently used is last */
    struct list workers;
    uint32_t next_number;
    int64_t last_tick_ns;
    bool is_held;
    struct local_sample local_sample;
};

static struct fork_server *fork_server_for(struct supervisor *supervisor, json_t *environment)
{
    struct fork_server *found = NULL;
    LIST_EACH(struct fork_server, fork_server, supervisor->fork_servers)
        if (json_equal(fork_server->environment, environment))
            found = fork_server;
    if (found)
        list_remove(&supervisor->fork_servers, &found->link);
    else
        found = fork_server_start(supervisor->options, environment);
    list_append(&supervisor->fork_servers, &found->link);
    return found;
}

static void stop_idle_fork_servers(struct supervisor *supervisor)
{
    size_t idle = 0;
    LIST_EACH(struct fork_server, fork_server, supervisor->fork_servers)
        idle += !fork_server->users;
    LIST_EACH(struct fork_server, fork_server, supervisor->fork_servers) {
        if (idle > MOST_IDLE_FORK_SERVERS && !fork_server->users) {
            list_remove(&supervisor->fork_servers, &fork_server->link);
            fork_server_stop(fork_server);
            idle--;
        }
    }
}

struct supervisor *supervisor_create(const struct job_options *options, struct tree *tree)
{
    struct supervisor *supervisor = NEW(struct supervisor);
    *supervisor = (struct supervisor){.options = options, .tree = tree};
    json_t *nothing = json_object();
    supervisor->plain = fork_server_for(supervisor, nothing);
    supervisor->plain->users++;
    json_decref(nothing);
    return supervisor;
}

void supervisor_free(struct supervisor *supervisor)
{
    if (!supervisor)
        return;
    LIST_EACH(struct fork_server, fork_server, supervisor->fork_servers)
        fork_server_stop(fork_server);
    LIST_EACH(struct worker_handle, worker, supervisor->workers)
        worker_handle_free(worker);
    local_sample_clear(&supervisor->local_sample);
    free(supervisor);
}

const struct fork_server *supervisor_plain_fork_server(const struct supervisor *supervisor)
{
    return supervisor->plain;
}

static void spawn(struct supervisor *supervisor, const struct frame *frame)
{
    json_t *request = frame_json(frame, 0);
    if (!request)
        return;
    struct frame_address leader = frame->header.address;
    leader.to_task = leader.from_task;
    struct fork_server *fork_server =
        fork_server_for(supervisor, json_child_object(request, "environment"));
    struct worker_handle *worker = worker_handle_create(supervisor->tree, fork_server, leader,
                                                        supervisor->next_number++, request);
    LIST_EACH(struct worker_handle, other, supervisor->workers)
        other->is_replaced |= other->leader.case_number == leader.case_number &&
                              other->leader.group == leader.group &&
                              other->first_rank == worker->first_rank;
    list_append(&supervisor->workers, &worker->link);
    stop_idle_fork_servers(supervisor);
    json_decref(request);
}

void supervisor_obey(struct supervisor *supervisor, const struct frame *frame)
{
    const struct frame_address *address = &frame->header.address;
    if (frame->header.type == FRAME_SPAWN) {
        spawn(supervisor, frame);
        return;
    }
    LIST_EACH(struct worker_handle, worker, supervisor->workers)
        if (worker->leader.case_number == address->case_number &&
            worker->leader.group == address->group && worker->leader.process == address->process) {
            struct command command;
            worker->has_had_step |= frame->header.type == FRAME_COMMAND &&
                                    frame_read(frame, &command, sizeof command) && command.line;
            worker_handle_obey(worker, frame);
        }
}

void supervisor_hold(struct supervisor *supervisor, bool is_held)
{
    supervisor->is_held = is_held;
}

json_t *supervisor_sample(struct supervisor *supervisor)
{
    return local_sample_take(&supervisor->local_sample, supervisor->options->params,
                             &supervisor->workers);
}

static int64_t tick_ns(const struct supervisor *supervisor)
{
    LIST_EACH(const struct worker_handle, worker, supervisor->workers)
        if (worker->has_had_step)
            return TICK_NS;
    return SET_UP_TICK_NS;
}

void supervisor_watch(struct supervisor *supervisor, struct poller *poller)
{
    LIST_EACH(struct fork_server, fork_server, supervisor->fork_servers)
        fork_server_watch(fork_server, poller);
    LIST_EACH(struct worker_handle, worker, supervisor->workers)
        worker_handle_watch(worker, poller);
    if (supervisor->workers.first)
        poller_wake_at(poller, supervisor->last_tick_ns + tick_ns(supervisor));
}

static void pump_fork_server(struct supervisor *supervisor, struct fork_server *fork_server)
{
    for (struct fork_server_packet packet; fork_server_next(fork_server, &packet);)
        LIST_EACH(struct worker_handle, worker, supervisor->workers)
            if (worker->number == packet.child && worker->fork_server == fork_server)
                worker_handle_take_packet(worker, packet);
}

void supervisor_pump(struct supervisor *supervisor)
{
    LIST_EACH(struct fork_server, fork_server, supervisor->fork_servers)
        pump_fork_server(supervisor, fork_server);
    int64_t interval = clock_now_ns() - supervisor->last_tick_ns;
    bool is_due = interval >= tick_ns(supervisor);
    if (is_due)
        supervisor->last_tick_ns += interval;
    LIST_EACH(struct worker_handle, worker, supervisor->workers) {
        if (is_due)
            worker_handle_tick(worker,
                               supervisor->is_held ? 0 : SMALLER(interval, LONGEST_TICK_NS));
        if (worker_handle_pump(worker))
            continue;
        worker->fork_server->users--;
        fork_server_request(worker->fork_server,
                            (struct fork_server_packet){FORK_SERVER_RELEASE, worker->number, 0, 0},
                            NULL);
        list_remove(&supervisor->workers, &worker->link);
        local_sample_retire(&supervisor->local_sample, supervisor->options->params, worker);
        worker_handle_free(worker);
    }
}
