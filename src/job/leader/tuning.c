/* Settings that a provider takes through its extension, each at the moment that it demands. */
#include "steps.h"

#include <inttypes.h>

#define MOMENT_BIT(moment) (1U << (moment))

/* `values` is name to text. Those of other moments are left out. */
static struct domain_settings pack(const struct trial *trial, const json_t *values,
                                   unsigned moments)
{
    const struct extension *extension = trial->provider.extension;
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

static const json_t *values_of_scenario(const struct trial *trial)
{
    return json_object_get(trial->order, "domain_values");
}

struct domain_settings tuning_for_opening(const struct trial *trial)
{
    /* A rank that restarts greets nobody. */
    return pack(trial, values_of_scenario(trial),
                trial->has_begun ? ~0U : ~MOMENT_BIT(MOMENT_CONNECTED));
}

bool tuning_finish(struct strand *strand)
{
    struct trial *trial = strand->trial;
    struct command command = {
        COMMAND_TUNE, .tune = pack(trial, values_of_scenario(trial), MOMENT_BIT(MOMENT_CONNECTED))};
    /* A probe asks about the provider, and injected errors would only keep it from an answer. */
    if (!command.tune.given || trial->address.case_number >= FIRST_PROBE_NUMBER)
        return true;
    for (uint32_t rank = 0; rank < trial->rank_count; rank++)
        strand_tell(strand, (int)rank, command);
    if (!strand_settle(strand))
        return false;
    json_object_update(json_object_get(trial->facts, "domain_values"),
                       json_object_get(trial->order, "domain_values"));
    return true;
}

/* False unless all that the setting turns into can change on a domain that is in use. */
static bool pack_live(const struct trial *trial, const char *name, uint64_t number,
                      struct domain_settings *settings)
{
    struct tuned tuned = {json_object(), json_object()};
    bool ok = provider_tune(trial->provider.name, text_index(setting_names, name),
                            phrase("%" PRIu64, number).text, NULL, tuned) &&
              !json_object_size(tuned.environment) &&
              !pack(trial, tuned.domain_values, MOMENT_BIT(MOMENT_OPENING)).given;
    *settings = pack(trial, tuned.domain_values, ~0U);
    json_decref(tuned.environment);
    json_decref(tuned.domain_values);
    return ok;
}

bool perform_tune(struct strand *strand, const struct action *action)
{
    struct trial *trial = strand->trial;
    for (int field = FIELD_RENDEZVOUS_THRESHOLD; field <= FIELD_INJECT_ERRORS; field++) {
        const char *name = field_specs[field].name;
        uint64_t number = action_number(action, field, 0);
        struct command command = {.kind = COMMAND_TUNE};
        if (!action_has(action, field))
            continue;
        if (!pack_live(trial, name, number, &command.tune))
            return trial_skip(trial, "%s cannot change %s to %" PRIu64 " on an open endpoint",
                              trial->provider.name, name, number);
        if (!strand_order(strand, (int)action_number(action, FIELD_RANK, 0), command))
            return false;
    }
    return true;
}

bool perform_flush(struct strand *strand, const struct action *action)
{
    struct trial *trial = strand->trial;
    if (!trial->provider.extension)
        return trial_skip(trial, "%s has no way to flush its registration cache",
                          trial->provider.name);
    return strand_order(strand, (int)action_number(action, FIELD_RANK, 0),
                        (struct command){.kind = COMMAND_FLUSH});
}
