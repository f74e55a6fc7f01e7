#include "tuning.h"

#include <inttypes.h>

#define MOMENT_BIT(moment) (1U << (moment))

/* `values` is name to text. Those of other moments are left out. */
static struct domain_settings pack(const struct case_run *run, const json_t *values,
                                   unsigned moments)
{
    const struct extension *extension = run->provider.extension;
    struct domain_settings settings = {0};
    for (size_t i = 0; extension && extension->values[i].name; i++) {
        const struct domain_value *value = &extension->values[i];
        const char *text = json_get_text(values, value->name);
        if (!*text || !(moments & MOMENT_BIT(value->moment)))
            continue;
        settings.given |= 1U << i;
        settings.numbers[i] =
            value->words ? text_index(value->words, text) : (int32_t)strtol(text, NULL, 10);
    }
    return settings;
}

struct domain_settings tuning_for_opening(const struct case_run *run)
{
    /* A rank that restarts greets nobody. */
    return pack(run, run->order.domain_values,
                run->stage != STAGE_SET_UP ? ~0U : ~MOMENT_BIT(MOMENT_CONNECTED));
}

bool tuning_finish(struct branch *branch)
{
    struct case_run *run = branch->run;
    struct command command = {
        COMMAND_TUNE, .tune = pack(run, run->order.domain_values, MOMENT_BIT(MOMENT_CONNECTED))};
    /* A probe asks about the provider, and injected errors would only keep it from an answer. */
    if (!command.tune.given || run->address.case_number >= FIRST_PROBE_NUMBER)
        return true;
    for (uint32_t rank = 0; rank < run->model->rank_count; rank++)
        branch_tell(branch, (int)rank, command);
    if (!branch_settle(branch))
        return false;
    json_object_update(json_object_get(run->notes.facts, "domain_values"),
                       run->order.domain_values);
    return true;
}

bool tuning_pack_live(const struct case_run *run, const char *name, uint64_t number,
                      struct domain_settings *settings)
{
    struct tuned tuned = {json_object(), json_object()};
    bool ok = provider_tune(run->provider.name, text_index(setting_names, name),
                            phrase("%" PRIu64, number).text, NULL, tuned) &&
              !json_object_size(tuned.environment) &&
              !pack(run, tuned.domain_values, MOMENT_BIT(MOMENT_OPENING)).given;
    *settings = pack(run, tuned.domain_values, ~0U);
    json_decref(tuned.environment);
    json_decref(tuned.domain_values);
    return ok;
}
