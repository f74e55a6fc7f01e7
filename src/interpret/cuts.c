#include "cuts.h"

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

bool cuts_are_busy(struct cuts *cuts)
{
    if (cuts->is_busy && !site_command_is_running(&cuts->command))
        end_command(cuts);
    return cuts->is_busy;
}

bool cuts_settle(struct cuts *cuts, const struct params *params)
{
    if (cuts_are_busy(cuts))
        return false;
    if (!cuts->down.count)
        return true;
    start_command(cuts, params, false, cuts->down.items[--cuts->down.count]);
    return false;
}

void cuts_clear(struct cuts *cuts, const struct params *params)
{
    while (!cuts_settle(cuts, params))
        site_command_await(&cuts->command);
    free(cuts->down.items);
    free(cuts->announced.items);
}

static bool is_same(struct cut one, struct cut other)
{
    return text_equal(one.hosts[0], other.hosts[0]) && text_equal(one.hosts[1], other.hosts[1]);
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

void cuts_change(struct cuts *cuts, const struct params *params, struct cut cut, bool goes_down)
{
    for (size_t i = cuts->down.count; i-- > 0;)
        if (is_same(cuts->down.items[i], cut))
            ARRAY_REMOVE(cuts->down, i);
    if (goes_down) {
        ARRAY_PUSH(cuts->down, cut);
        announce(cuts, cut);
        mender_tell(cuts->tree, cuts->mender, cut, CUT_IS_BEGUN);
        tree_flush(cuts->tree);
    }
    start_command(cuts, params, goes_down, cut);
}
