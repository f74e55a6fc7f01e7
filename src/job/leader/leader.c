#include "leader.h"

#include "trial.h"

struct leader {
    const struct params *params;
    struct tree *tree;
    struct list trials;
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
        list_append(&leader->trials, &trial_create(leader->params, leader->tree, frame)->link);
        return;
    }
    LIST_EACH(struct trial, trial, leader->trials)
        if (trial->address.case_number == address->case_number &&
            trial->address.group == address->group)
            trial_take(trial, frame);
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
