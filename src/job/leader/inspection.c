/* Comparing what a named buffer holds with what it should.
 * The expectation is always taken before the question is sent: whatever completes after that may
 * or may not be in the answer. */
#include "estate.h"
#include "judge.h"

struct inspection {
    struct batch *write;
    struct holder *holder;
    uint64_t version;
    size_t count;
    struct extent expected[];
};

static struct command inspect_command(const struct holder *holder, struct memory_range range)
{
    range.buffer = holder->number;
    return (struct command){COMMAND_INSPECT, .memory.range = range};
}

static void take_inspection(struct trial *trial, const struct answer *answer,
                            const struct contents *contents, void *context)
{
    struct inspection *inspection = context;
    const struct holder *holder = inspection->holder;
    const struct batch *write = inspection->write;
    struct extents expected = {
        .parts = {inspection->expected, inspection->count, inspection->count}};
    struct extent wrong;
    inspection->write->inspections--;
    if (!answer || holder->version != inspection->version ||
        extents_agree(&expected, contents, &wrong))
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
    struct extents expected = {0};
    extents_copy(&holder->contents, range, false, &expected);
    struct inspection *inspection =
        allocate(1, sizeof *inspection + expected.parts.count * sizeof(struct extent));
    *inspection = (struct inspection){write, holder, holder->version, expected.parts.count};
    for (size_t i = 0; i < expected.parts.count; i++)
        inspection->expected[i] = expected.parts.items[i];
    free(expected.parts.items);
    write->inspections++;
    requests_send(trial, holder->rank, inspect_command(holder, range), take_inspection, inspection);
}

static bool can_progress(const struct trial *trial, int rank)
{
    return !trial->members[rank].states && !trial->members[rank].may_be_disabled;
}

/* A write that is on its way is only owed while both of its ends are running. */
static struct extents expectation_of(const struct trial *trial, const struct holder *holder,
                                     struct memory_range range)
{
    struct extents expected = {0};
    extents_copy(&holder->contents, range, true, &expected);
    for (size_t i = expected.parts.count; i-- > 0;) {
        const struct extent *extent = &expected.parts.items[i];
        if (extent->is_landing &&
            !(can_progress(trial, extent->writer) && can_progress(trial, holder->rank)))
            ARRAY_REMOVE(expected.parts, i);
    }
    return expected;
}

static void note_landings(struct holder *holder, const struct extents *seen, uint64_t from,
                          uint64_t size)
{
    ARRAY_EACH(extent, seen->parts) {
        struct extent landed = *extent;
        landed.is_landing = false;
        landed.at += from;
        if (extent->is_landing && extent->at + extent->run.size <= size)
            extents_set(&holder->contents, landed);
    }
}

/* Checks as much from *from on as one answer can describe, and moves *from past it. Leaves it
 * where it is if a write may still land there. */
static bool inspect_part(struct strand *strand, struct holder *holder, uint64_t *from,
                         bool is_overdue)
{
    struct memory_range range = {.at = *from, .size = holder->size - *from};
    struct extents expected = expectation_of(strand->trial, holder, range);
    struct contents contents;
    struct reply reply = {.contents = &contents};
    struct extent wrong;
    uint64_t version = holder->version;
    bool ok = strand_ask(strand, holder->rank, inspect_command(holder, range), &reply);
    if (!ok || reply.is_lost || holder->version != version) {
        *from = holder->size;
    } else if (extents_agree(&expected, &contents, &wrong)) {
        note_landings(holder, &expected, *from, contents_size(&contents));
        *from += LARGER(contents_size(&contents), 1);
    } else if (wrong.is_landing && !is_overdue) {
        ok = strand_sleep(strand, 2 * MILLISECOND);
    } else {
        struct phrase subject = phrase(
            "on rank %d, the buffer '%s' %s%s", holder->rank, holder->name,
            wrong.is_landing ? "never got a write that had completed" : "has changed",
            *from ? phrase(", counting from offset %llu", (unsigned long long)*from).text : "");
        ok = judge_fail_bytes(strand->trial,
                              (struct blame){holder->position, holder->rank, NULL, NULL},
                              subject.text, &contents, wrong.at, wrong.run, holder->was_remapped);
    }
    free(expected.parts.items);
    return ok;
}

bool estate_inspect(struct strand *strand, struct holder *holder)
{
    struct trial *trial = strand->trial;
    int64_t deadline = trial->clock_ns + params_deadline_ns(trial->params, PARAM_DEADLINE_WAIT) +
                       params_transfer_ns(trial->params, holder->size);
    for (uint64_t from = 0; from < holder->size;)
        if (!inspect_part(strand, holder, &from, trial_has_passed(trial, deadline)))
            return false;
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
