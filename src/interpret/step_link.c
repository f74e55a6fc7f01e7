/* The `link` step. */
#include "steps.h"

#include "fabdiag/util/sockets.h"
#include <string.h>

/* The run then stops, and the outcome says why. */
static bool check_commands(struct case_run *run)
{
    return !run->cuts.has_failed || finding_skip(run->finding, "%.1000s", run->cuts.failure.text);
}

static bool await_command(struct branch *branch)
{
    struct case_run *run = branch->run;
    while (cuts_are_busy(&run->cuts)) {
        int64_t before = run->clock.now_ns;
        if (!branch_yield(branch))
            return false;
        case_clock_allow(&run->clock, run->clock.now_ns - before);
    }
    return check_commands(run);
}

bool cuts_mend_all(struct branch *branch)
{
    while (!cuts_settle(&branch->run->cuts, branch->run->params))
        if (!await_command(branch))
            return false;
    return true;
}

static const char *host_of(const struct case_run *run, uint64_t rank)
{
    return json_item_text(run->order.hosts, rank / run->setup.ranks_per_process);
}

/* One on another host, since this one may die with all its tasks. The step has found two hosts. */
static uint32_t choose_mender(const struct case_run *run)
{
    size_t process = 0;
    while (text_equal(json_item_text(run->order.hosts, process), host_name().text))
        process++;
    return (uint32_t)json_integer_value(json_array_get(run->order.tasks, process));
}

bool perform_link(struct branch *branch, const struct action *action)
{
    struct case_run *run = branch->run;
    uint64_t first = action_number(action, FIELD_BETWEEN, 0);
    const char *one = host_of(run, first);
    const char *other = host_of(run, action->second_rank);
    struct cut cut =
        strcmp(one, other) < 0 ? (struct cut){{one, other}} : (struct cut){{other, one}};
    bool goes_down = action_number(action, FIELD_STATE, LINK_DOWN) == LINK_DOWN;
    if (text_equal(one, other))
        return finding_skip(run->finding,
                            "ranks %u and %u are both on %s, so there is no link to cut",
                            (unsigned)first, (unsigned)action->second_rank, one);
    if (!await_command(branch))
        return false;
    run->cuts.tree = run->tree;
    run->cuts.mender = choose_mender(run);
    cuts_change(&run->cuts, run->params, cut, goes_down);
    return await_command(branch);
}
