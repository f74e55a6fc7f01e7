#include "leader.h"

#include "strand.h"

struct leader {
    const struct params *params;
    struct tree *tree;
    struct list trials;
    bool is_held;
};

struct leader *leader_create(const struct params *params, struct tree *tree)
{
    struct leader *leader = NEW(struct leader);
    *leader = (struct leader){.params = params, .tree = tree};
    return leader;
}

void leader_free(struct leader *leader)
{
    if (!leader)
        return;
    LIST_EACH(struct trial, trial, leader->trials)
        trial_free(trial);
    free(leader);
}

void leader_take(struct leader *leader, const struct frame *frame)
{
    const struct frame_address *address = &frame->header.address;
    if (frame->header.type == FRAME_ORDER) {
        struct trial *trial = trial_create(leader->params, leader->tree, frame);
        list_append(&leader->trials, &trial->link);
        if (leader->is_held)
            hand_take(trial, (struct intervention){.kind = INTERVENTION_HOLD});
        return;
    }
    LIST_EACH(struct trial, trial, leader->trials)
        if (trial->address.case_number == address->case_number &&
            trial->address.group == address->group)
            trial_take(trial, frame);
}

void leader_intervene(struct leader *leader, struct intervention intervention)
{
    if (intervention.kind == INTERVENTION_HOLD || intervention.kind == INTERVENTION_RELEASE)
        leader->is_held = intervention.kind == INTERVENTION_HOLD;
    LIST_EACH(struct trial, trial, leader->trials)
        hand_take(trial, intervention);
}

static void describe_trial(const struct trial *trial, json_t *state)
{
    if (trial->stage)
        json_add_text(json_child_array(state, "stages"), trial->stage);
    LIST_EACH(const struct strand, strand, trial->strands) {
        if (strand->next_line || strand->line)
            json_add_unique(json_child_array(state, strand->next_line ? "next_lines" : "lines"),
                            json_integer(strand->next_line ? strand->next_line : strand->line));
        int64_t left_ms = (strand->ends_ns - trial_running_ns(trial)) / MILLISECOND;
        if (left_ms > json_get_integer(state, "left_ms"))
            json_set_integer(state, "left_ms", left_ms);
    }
}

void leader_describe(const struct leader *leader, json_t *sample)
{
    LIST_EACH(const struct trial, trial, leader->trials)
        if (trial->address.case_number < FIRST_PROBE_NUMBER && !trial->outcome)
            describe_trial(trial, sample_case(sample, trial->address.case_number));
}

void leader_watch(struct leader *leader, struct poller *poller)
{
    LIST_EACH(struct trial, trial, leader->trials)
        poller_wake_at(poller, trial->wake_ns);
}

void leader_advance(struct leader *leader)
{
    LIST_EACH(struct trial, trial, leader->trials) {
        if (trial_advance(trial))
            continue;
        list_remove(&leader->trials, &trial->link);
        trial_free(trial);
    }
}
