/* Comparing what a named buffer holds with what it should. */
#include "estate.h"
#include "judge.h"

struct inspection {
    struct batch *write;
    struct holder *holder;
    struct memory_range range;
    uint64_t version;
};

static struct command inspect_command(const struct holder *holder, struct memory_range range)
{
    range.buffer = holder->number;
    return (struct command){COMMAND_INSPECT, .memory.range = range};
}

static bool agrees(const struct holder *holder, struct memory_range range, bool with_landing,
                   const struct contents *contents, struct extent *wrong)
{
    struct extents expected = {0};
    extents_copy(&holder->contents, range, with_landing, &expected);
    bool agree = extents_agree(&expected, contents, wrong);
    free(expected.parts.items);
    return agree;
}

static void take_inspection(struct trial *trial, const struct answer *answer,
                            const struct contents *contents, void *context)
{
    const struct inspection *inspection = context;
    const struct holder *holder = inspection->holder;
    const struct batch *write = inspection->write;
    struct extent wrong;
    inspection->write->inspections--;
    if (!answer || holder->version != inspection->version ||
        agrees(holder, inspection->range, false, contents, &wrong))
        return;
    bool is_missing = wrong.run.payload == write->post.payload;
    judge_fail_bytes(trial, (struct blame){write->position, holder->rank, NULL, NULL},
                     phrase("rank %d's %s %s '%s'", write->rank, record_text(write->records).text,
                            is_missing ? "completed, but has not landed in"
                                       : "changed what it had no right to in",
                            holder->name)
                         .text,
                     contents, wrong.at, wrong.run, write->follows_remap);
}

void estate_inspect_after(struct trial *trial, struct batch *write, struct holder *holder,
                          struct memory_range range)
{
    if (trial->members[holder->rank].states & RANK_ABSENT)
        return;
    struct inspection *inspection = NEW(struct inspection);
    *inspection = (struct inspection){write, holder, range, holder->version};
    write->inspections++;
    requests_send(trial, holder->rank, inspect_command(holder, range), take_inspection, inspection);
}

bool estate_inspect(struct strand *strand, struct holder *holder)
{
    struct trial *trial = strand->trial;
    struct memory_range whole = {.size = holder->size};
    int64_t deadline = trial->clock_ns + params_deadline_ns(trial->params, PARAM_DEADLINE_WAIT) +
                       params_transfer_ns(trial->params, holder->size);
    /* A write can only be owed by ranks that are running. */
    bool with_landing = true;
    for (uint32_t rank = 0; rank < trial->rank_count; rank++)
        with_landing &= !trial->members[rank].states && !trial->members[rank].may_be_disabled;
    for (struct contents contents;;) {
        struct reply reply = {.contents = &contents};
        struct extent wrong;
        uint64_t version = holder->version;
        if (!strand_ask(strand, holder->rank, inspect_command(holder, whole), &reply))
            return false;
        if (reply.is_lost || holder->version != version)
            return true;
        if (agrees(holder, whole, with_landing, &contents, &wrong))
            break;
        if (!wrong.is_landing || trial_has_passed(trial, deadline))
            return judge_fail_bytes(
                trial, (struct blame){holder->position, holder->rank, NULL, NULL},
                phrase("on rank %d, the buffer '%s' %s", holder->rank, holder->name,
                       wrong.is_landing ? "never got a write that had completed" : "has changed")
                    .text,
                &contents, wrong.at, wrong.run, holder->was_remapped);
        if (!strand_sleep(strand, 2 * MILLISECOND))
            return false;
    }
    ARRAY_EACH(extent, holder->contents.parts)
        extent->is_landing &= !with_landing;
    return true;
}

bool estate_inspect_all(struct strand *strand)
{
    const struct estate *estate = strand->trial->estate;
    for (size_t i = 0; i < estate->holders.count; i++)
        if (!estate->holders.items[i]->is_gone && !estate_inspect(strand, estate->holders.items[i]))
            return false;
    return true;
}
