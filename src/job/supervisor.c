#include "supervisor.h"

#include "fabdiag/util/clock.h"
#include "live/census.h"

#define TICK_NS (20 * MILLISECOND)
/* Set-up has only long deadlines, and needs all the CPU that it can get. */
#define SET_UP_TICK_NS (100 * MILLISECOND)
/* Longer gaps mean that the agent itself was stopped or starved, and saw nothing. */
#define LONGEST_TICK_NS (200 * MILLISECOND)

enum {
    MOST_IDLE_NURSERIES = 12
};

struct supervisor {
    const struct job_options *options;
    struct tree *tree;
    struct nursery *plain;
    struct list nurseries; /* the most recently used is last */
    struct list wards;
    uint32_t next_number;
    int64_t last_tick_ns;
    bool is_held;
    struct census census;
};

static struct nursery *nursery_for(struct supervisor *supervisor, json_t *environment)
{
    struct nursery *found = NULL;
    LIST_EACH(struct nursery, nursery, supervisor->nurseries)
        if (json_equal(nursery->environment, environment))
            found = nursery;
    if (found)
        list_remove(&supervisor->nurseries, &found->link);
    else
        found = nursery_start(supervisor->options, environment);
    list_append(&supervisor->nurseries, &found->link);
    return found;
}

static void stop_idle_nurseries(struct supervisor *supervisor)
{
    size_t idle = 0;
    LIST_EACH(struct nursery, nursery, supervisor->nurseries)
        idle += !nursery->users;
    LIST_EACH(struct nursery, nursery, supervisor->nurseries) {
        if (idle > MOST_IDLE_NURSERIES && !nursery->users) {
            list_remove(&supervisor->nurseries, &nursery->link);
            nursery_stop(nursery);
            idle--;
        }
    }
}

struct supervisor *supervisor_create(const struct job_options *options, struct tree *tree)
{
    struct supervisor *supervisor = NEW(struct supervisor);
    *supervisor = (struct supervisor){.options = options, .tree = tree};
    json_t *nothing = json_object();
    supervisor->plain = nursery_for(supervisor, nothing);
    supervisor->plain->users++;
    json_decref(nothing);
    return supervisor;
}

void supervisor_free(struct supervisor *supervisor)
{
    if (!supervisor)
        return;
    LIST_EACH(struct nursery, nursery, supervisor->nurseries)
        nursery_stop(nursery);
    LIST_EACH(struct ward, ward, supervisor->wards)
        ward_free(ward);
    census_clear(&supervisor->census);
    free(supervisor);
}

const struct nursery *supervisor_plain_nursery(const struct supervisor *supervisor)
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
    struct nursery *nursery = nursery_for(supervisor, json_child_object(request, "environment"));
    struct ward *ward =
        ward_create(supervisor->tree, nursery, leader, supervisor->next_number++, request);
    LIST_EACH(struct ward, other, supervisor->wards)
        other->is_replaced |= other->leader.case_number == leader.case_number &&
                              other->leader.group == leader.group &&
                              other->first_rank == ward->first_rank;
    list_append(&supervisor->wards, &ward->link);
    stop_idle_nurseries(supervisor);
    json_decref(request);
}

void supervisor_obey(struct supervisor *supervisor, const struct frame *frame)
{
    const struct frame_address *address = &frame->header.address;
    if (frame->header.type == FRAME_SPAWN) {
        spawn(supervisor, frame);
        return;
    }
    LIST_EACH(struct ward, ward, supervisor->wards)
        if (ward->leader.case_number == address->case_number &&
            ward->leader.group == address->group && ward->leader.process == address->process) {
            struct command command;
            ward->has_had_step |= frame->header.type == FRAME_COMMAND &&
                                  frame_read(frame, &command, sizeof command) && command.line;
            ward_obey(ward, frame);
        }
}

void supervisor_hold(struct supervisor *supervisor, bool is_held)
{
    supervisor->is_held = is_held;
}

json_t *supervisor_sample(struct supervisor *supervisor)
{
    return census_take(&supervisor->census, supervisor->options->params, &supervisor->wards);
}

static int64_t tick_ns(const struct supervisor *supervisor)
{
    LIST_EACH(const struct ward, ward, supervisor->wards)
        if (ward->has_had_step)
            return TICK_NS;
    return SET_UP_TICK_NS;
}

void supervisor_watch(struct supervisor *supervisor, struct poller *poller)
{
    LIST_EACH(struct nursery, nursery, supervisor->nurseries)
        nursery_watch(nursery, poller);
    LIST_EACH(struct ward, ward, supervisor->wards)
        ward_watch(ward, poller);
    if (supervisor->wards.first)
        poller_wake_at(poller, supervisor->last_tick_ns + tick_ns(supervisor));
}

static void pump_nursery(struct supervisor *supervisor, struct nursery *nursery)
{
    for (struct nursery_packet packet; nursery_next(nursery, &packet);)
        LIST_EACH(struct ward, ward, supervisor->wards)
            if (ward->number == packet.child && ward->nursery == nursery)
                ward_take_packet(ward, packet);
}

void supervisor_pump(struct supervisor *supervisor)
{
    LIST_EACH(struct nursery, nursery, supervisor->nurseries)
        pump_nursery(supervisor, nursery);
    int64_t interval = clock_now_ns() - supervisor->last_tick_ns;
    bool is_due = interval >= tick_ns(supervisor);
    if (is_due)
        supervisor->last_tick_ns += interval;
    LIST_EACH(struct ward, ward, supervisor->wards) {
        if (is_due)
            ward_tick(ward, supervisor->is_held ? 0 : SMALLER(interval, LONGEST_TICK_NS));
        if (ward_pump(ward))
            continue;
        ward->nursery->users--;
        nursery_request(ward->nursery, (struct nursery_packet){NURSERY_RELEASE, ward->number, 0, 0},
                        NULL);
        list_remove(&supervisor->wards, &ward->link);
        census_retire(&supervisor->census, supervisor->options->params, ward);
        ward_free(ward);
    }
}
