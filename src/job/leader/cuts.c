/* The `link` step. */
#include "cuts.h"

#include "fabdiag/util/sockets.h"
#include "steps.h"

#include <string.h>

static void start_command(struct cuts *cuts, const struct params *params, bool goes_down,
                          struct cut cut)
{
    cuts->is_busy = true;
    cuts->changing = cut;
    cuts->goes_down = goes_down;
    link_command_start(&cuts->command, params, goes_down ? "down" : "up", cut);
}

static void end_command(struct cuts *cuts)
{
    cuts->is_busy = false;
    if (cuts->command.has_failed && !cuts->has_failed)
        cuts->failure = cuts->command.failure;
    cuts->has_failed |= cuts->command.has_failed;
    if (cuts->command.has_failed && !cuts->goes_down)
        tree_warn(cuts->tree, "the link may still be down; %s",
                  link_command_advice(cuts->changing).text);
    else
        mender_tell(cuts->tree, cuts->mender, cuts->changing,
                    cuts->goes_down ? CUT_IS_MADE : CUT_IS_OVER);
}

static bool is_busy(struct cuts *cuts)
{
    if (cuts->is_busy && !link_command_is_running(&cuts->command))
        end_command(cuts);
    return cuts->is_busy;
}

bool cuts_settle(struct cuts *cuts, const struct params *params)
{
    if (is_busy(cuts))
        return false;
    if (!cuts->down.count)
        return true;
    start_command(cuts, params, false, cuts->down.items[--cuts->down.count]);
    return false;
}

void cuts_clear(struct cuts *cuts, const struct params *params)
{
    while (!cuts_settle(cuts, params))
        link_command_await(&cuts->command);
    free(cuts->down.items);
    free(cuts->announced.items);
}

/* The run then stops, and the outcome says why. */
static bool check_commands(struct trial *trial)
{
    return !trial->cuts.has_failed || trial_skip(trial, "%.1000s", trial->cuts.failure.text);
}

static bool await_command(struct strand *strand)
{
    struct trial *trial = strand->trial;
    while (is_busy(&trial->cuts)) {
        int64_t before = trial->clock_ns;
        if (!strand_yield(strand))
            return false;
        trial_allow(trial, trial->clock_ns - before);
    }
    return check_commands(trial);
}

bool cuts_mend_all(struct strand *strand)
{
    while (!cuts_settle(&strand->trial->cuts, strand->trial->params))
        if (!await_command(strand))
            return false;
    return true;
}

static const char *host_of(const struct trial *trial, uint64_t rank)
{
    return json_item_text(json_object_get(trial->order, "hosts"),
                          rank / trial->setup.ranks_per_process);
}

static bool is_same(struct cut one, struct cut other)
{
    return text_equal(one.hosts[0], other.hosts[0]) && text_equal(one.hosts[1], other.hosts[1]);
}

/* One on another host, since this one may die with all its tasks. The step has found two hosts. */
static uint32_t choose_mender(const struct trial *trial)
{
    size_t process = 0;
    while (text_equal(json_item_text(json_object_get(trial->order, "hosts"), process),
                      host_name().text))
        process++;
    return (uint32_t)json_integer_value(
        json_array_get(json_object_get(trial->order, "tasks"), process));
}

/* No task may live to mend the link, so the person is told first. */
static void announce(struct cuts *cuts, struct cut cut)
{
    ARRAY_EACH(earlier, cuts->announced)
        if (is_same(*earlier, cut))
            return;
    ARRAY_PUSH(cuts->announced, cut);
    tree_warn(cuts->tree,
              "cutting the link between %s and %s, which stays down if every task is killed; %s",
              cut.hosts[0], cut.hosts[1], link_command_advice(cut).text);
}

static void change_link(struct trial *trial, struct cut cut, bool goes_down)
{
    struct cuts *cuts = &trial->cuts;
    cuts->tree = trial->tree;
    cuts->mender = choose_mender(trial);
    for (size_t i = cuts->down.count; i-- > 0;)
        if (is_same(cuts->down.items[i], cut))
            ARRAY_REMOVE(cuts->down, i);
    if (goes_down) {
        ARRAY_PUSH(cuts->down, cut);
        announce(cuts, cut);
        mender_tell(cuts->tree, cuts->mender, cut, CUT_IS_BEGUN);
        tree_flush(cuts->tree);
    }
    start_command(cuts, trial->params, goes_down, cut);
}

bool perform_link(struct strand *strand, const struct action *action)
{
    struct trial *trial = strand->trial;
    uint64_t first = action_number(action, FIELD_BETWEEN, 0);
    const char *one = host_of(trial, first);
    const char *other = host_of(trial, action->second_rank);
    struct cut cut =
        strcmp(one, other) < 0 ? (struct cut){{one, other}} : (struct cut){{other, one}};
    bool goes_down = action_number(action, FIELD_STATE, LINK_DOWN) == LINK_DOWN;
    if (text_equal(one, other))
        return trial_skip(trial, "ranks %u and %u are both on %s, so there is no link to cut",
                          (unsigned)first, (unsigned)action->second_rank, one);
    if (!await_command(strand))
        return false;
    change_link(trial, cut, goes_down);
    return await_command(strand);
}
