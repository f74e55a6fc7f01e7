/* `tune` and `flush`. */
#include "steps.h"

#include "tuning.h"
#include <inttypes.h>

bool perform_tune(struct branch *branch, const struct action *action)
{
    struct case_run *run = branch->run;
    for (int field = FIELD_RENDEZVOUS_THRESHOLD; field <= FIELD_INJECT_ERRORS; field++) {
        const char *name = field_specs[field].name;
        uint64_t number = action_number(action, field, 0);
        struct command command = {.kind = COMMAND_TUNE};
        if (!action_has(action, field))
            continue;
        if (!tuning_pack_live(run, name, number, &command.tune))
            return finding_skip(run->finding,
                                "%s cannot change %s to %" PRIu64 " on an open endpoint",
                                run->provider.name, name, number);
        if (!branch_order(branch, (int)action_number(action, FIELD_RANK, 0), command))
            return false;
    }
    return true;
}

bool perform_flush(struct branch *branch, const struct action *action)
{
    struct case_run *run = branch->run;
    if (!run->provider.extension)
        return finding_skip(run->finding, "%s has no way to flush its registration cache",
                            run->provider.name);
    return branch_order(branch, (int)action_number(action, FIELD_RANK, 0),
                        (struct command){.kind = COMMAND_FLUSH});
}
