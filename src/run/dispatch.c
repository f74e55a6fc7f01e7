#include "dispatch.h"

#include "fabdiag/util/clock.h"

#include <string.h>

static json_t *describe(const struct job *job, const struct dispatch_order *order)
{
    const struct scenario *scenario = order->point->scenario;
    json_t *description =
        json_pack("{sososIsIsosOsOsOsO?sosb}", "path", json_text(scenario->file->path), "name",
                  json_text(scenario->file->default_name), "document", (json_int_t)scenario->index,
                  "point", (json_int_t)order->point->index, "overrides",
                  order->overrides ? json_deep_copy(order->overrides) : json_object(), "provider",
                  order->provider, "environment", order->tuned.environment, "domain_values",
                  order->tuned.domain_values, "threshold", order->threshold, "domain",
                  json_text(order->domain ? order->domain : ""), "loopback",
                  !order->domain && !bootstrap_is_launched(&job->bootstrap));
    return allocated(description);
}

/* The file goes along as it is, so that only the coordinator reads the file system. */
static void send_order(struct job *job, struct frame_address address, const json_t *description,
                       struct bytes source)
{
    char *text = allocated(json_dumps(description, JSON_COMPACT));
    size_t text_size = strlen(text) + 1;
    char *body = allocate(text_size + source.size, 1);
    memcpy(body, text, text_size);
    memcpy(body + text_size, source.data, source.size);
    tree_send(job->tree, FRAME_ORDER, address, body, text_size + source.size);
    free(body);
    free(text);
}

static json_t *hosts_of(const struct job *job, const json_t *tasks)
{
    json_t *hosts = json_array();
    for (size_t i = 0; i < json_array_size(tasks); i++)
        json_array_append_new(
            hosts, json_string(job->hosts[json_integer_value(json_array_get(tasks, i))]));
    return hosts;
}

void dispatch_start(struct dispatch *dispatch, struct job *job, uint32_t number, json_t *groups,
                    const struct dispatch_order *order)
{
    *dispatch = (struct dispatch){number, groups, json_array(), json_array_size(groups),
                                  .started_ns = clock_now_ns()};
    json_t *description = describe(job, order);
    json_set_integer(description, "round", order->round);
    /* Under a launcher, binding is the launcher's business. */
    if (!bootstrap_is_launched(&job->bootstrap))
        json_set_integer(description, "local_groups", (int64_t)json_array_size(groups));
    for (size_t i = 0; i < json_array_size(groups); i++) {
        json_t *group = json_array_get(groups, i);
        json_object_update(description, group);
        json_object_set_new(description, "hosts", hosts_of(job, json_object_get(group, "tasks")));
        json_array_append_new(dispatch->outcomes, json_null());
        /* As a rule the last task leads, which keeps the work off the coordinator. */
        const json_t *tasks = json_object_get(group, "tasks");
        const json_t *leader = json_object_get(group, "leader");
        leader = leader ? leader : json_array_get(tasks, json_array_size(tasks) - 1);
        send_order(job,
                   (struct frame_address){.to_task = (uint32_t)json_integer_value(leader),
                                          .case_number = number,
                                          .group = i},
                   description, order->point->scenario->file->source);
    }
    json_decref(description);
}

void dispatch_take_outcome(struct dispatch *dispatch, const struct frame *frame)
{
    uint32_t group = frame->header.address.group;
    const json_t *slot = json_array_get(dispatch->outcomes, group);
    json_t *outcome = json_is_null(slot) ? frame_json(frame, 0) : NULL;
    if (!outcome)
        return;
    json_array_set_new(dispatch->outcomes, group, outcome);
    dispatch->awaited--;
    dispatch->ended_ns = clock_now_ns();
}

void dispatch_clear(struct dispatch *dispatch)
{
    json_decref(dispatch->groups);
    json_decref(dispatch->outcomes);
    *dispatch = (struct dispatch){0};
}
