#include "sampler.h"

#include "fabdiag/protocol/sample.h"
#include "fabdiag/util/clock.h"

/* For each level below, so that an agent waits longer than its children. */
#define PATIENCE_NS (400 * MILLISECOND)

struct child {
    json_t *sample; /* the last that it sent */
    bool has_answered;
};

struct sampler {
    const struct params *params;
    struct tree *tree;
    struct supervisor *supervisor;
    struct leader *leader;
    struct tree_place place;
    struct child *children;
    int64_t round;
    json_t *focus;
    json_t *draft; /* NULL between rounds */
    int64_t deadline_ns;
    json_t *result;
};

struct sampler *sampler_create(const struct params *params, struct tree *tree,
                               struct supervisor *supervisor, struct leader *leader)
{
    struct sampler *sampler = NEW(struct sampler);
    *sampler = (struct sampler){params, tree, supervisor, leader, .place = tree_place(tree)};
    sampler->children = allocate(sampler->place.child_count, sizeof *sampler->children);
    return sampler;
}

void sampler_free(struct sampler *sampler)
{
    if (!sampler)
        return;
    for (uint32_t i = 0; i < sampler->place.child_count; i++)
        json_decref(sampler->children[i].sample);
    free(sampler->children);
    json_decref(sampler->focus);
    json_decref(sampler->draft);
    json_decref(sampler->result);
    free(sampler);
}

void sampler_poll(struct sampler *sampler, json_t *focus)
{
    tree_send_json(sampler->tree, FRAME_POLL, (struct frame_address){.to_task = TO_ALL_TASKS},
                   json_pack("{sIso}", "round", (json_int_t)sampler->round + 1, "focus", focus));
}

static void start_round(struct sampler *sampler, json_t *poll)
{
    json_decref(sampler->focus);
    json_decref(sampler->draft);
    sampler->round = json_get_integer(poll, "round");
    sampler->focus = json_incref(json_object_get(poll, "focus"));
    sampler->draft = supervisor_sample(sampler->supervisor);
    leader_describe(sampler->leader, sampler->draft);
    sampler->deadline_ns =
        clock_now_ns() + sampler->place.levels_below * params_scale(sampler->params, PATIENCE_NS);
    for (uint32_t i = 0; i < sampler->place.child_count; i++)
        sampler->children[i].has_answered = false;
}

void sampler_take(struct sampler *sampler, const struct frame *frame)
{
    json_t *body = frame_json(frame, 0);
    uint64_t index = frame->header.address.from_task - sampler->place.first_child;
    if (frame->header.type == FRAME_POLL) {
        start_round(sampler, body);
    } else if (index < sampler->place.child_count) {
        struct child *child = &sampler->children[index];
        json_decref(child->sample);
        child->sample = json_incref(json_object_get(body, "sample"));
        child->has_answered = json_get_integer(body, "round") == sampler->round;
    }
    json_decref(body);
}

void sampler_watch(struct sampler *sampler, struct poller *poller)
{
    if (sampler->draft)
        poller_wake_at(poller, sampler->deadline_ns);
}

static bool all_have_answered(const struct sampler *sampler)
{
    for (uint32_t i = 0; i < sampler->place.child_count; i++)
        if (!sampler->children[i].has_answered)
            return false;
    return true;
}

void sampler_advance(struct sampler *sampler)
{
    if (!sampler->draft || (!all_have_answered(sampler) && clock_now_ns() < sampler->deadline_ns))
        return;
    json_t *sample = sampler->draft;
    sampler->draft = NULL;
    for (uint32_t i = 0; i < sampler->place.child_count; i++) {
        if (!sampler->children[i].has_answered)
            sample_silence(sampler->children[i].sample);
        sample_merge(sample, sampler->children[i].sample);
    }
    sample_reduce(sample,
                  (struct sample_limits){params_integer(sampler->params, PARAM_VIEW_RANKS),
                                         params_integer(sampler->params, PARAM_VIEW_DETAILS)},
                  sampler->focus);
    if (tree_task(sampler->tree) == 0) {
        json_decref(sampler->result);
        sampler->result = sample;
    } else {
        tree_send_json(sampler->tree, FRAME_SAMPLE,
                       (struct frame_address){.to_task = sampler->place.parent},
                       json_pack("{sIso}", "round", (json_int_t)sampler->round, "sample", sample));
    }
}

json_t *sampler_collect(struct sampler *sampler)
{
    json_t *result = sampler->result;
    sampler->result = NULL;
    return result;
}
