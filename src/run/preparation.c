#include "preparation.h"

#include "fabdiag/providers/providers.h"
#include "placement.h"

struct work {
    const struct preparer *preparer;
    struct preparation *result;
    struct setup setup;
    const char *provider;
    bool within_node;
};

static enum readiness skip(struct work *work, struct phrase reason)
{
    work->result->skip_reason = reason;
    return CASE_IS_SKIPPED;
}

static bool tune(struct work *work, enum setting setting, const char *value)
{
    return provider_tune(work->provider, setting, value,
                         json_object_get(work->preparer->inventory, "variables"),
                         work->result->order.tuned);
}

static enum readiness apply_tuning(struct work *work)
{
    for (int setting = 0; setting < SETTING_COUNT; setting++) {
        const char *value = json_get_text(work->setup.tune, setting_names[setting]);
        if (*value && !text_equal(value, "default") && !tune(work, setting, value))
            return skip(work, phrase("%s has no setting for %s: %s", work->provider,
                                     setting_names[setting], value));
    }
    return CASE_IS_READY;
}

static bool ask(struct work *work, enum probe_kind kind, struct probe_result *result)
{
    return probes_ask(work->preparer->probes, kind, work->result->order, work->within_node, result);
}

static enum readiness find_threshold(struct work *work)
{
    bool is_needed = work->setup.needs & NEED_RENDEZVOUS;
    bool may_tune = is_needed &&
                    !json_object_get(work->setup.tune, setting_names[SETTING_RENDEZVOUS_THRESHOLD]);
    struct probe_result result;
    if (!ask(work, PROBE_THRESHOLD, &result))
        return CASE_AWAITS_PROBE;
    if (!result.value && may_tune && tune(work, SETTING_RENDEZVOUS_THRESHOLD, TUNED_THRESHOLD) &&
        !ask(work, PROBE_THRESHOLD, &result))
        return CASE_AWAITS_PROBE;
    work->result->order.threshold = result.value;
    return result.value || !is_needed
               ? CASE_IS_READY
               : skip(work, phrase("needs rendezvous, but %s", result.reason));
}

static bool is_tuned_to(const struct work *work, enum setting setting, const char *value)
{
    return text_equal(json_get_text(work->setup.tune, setting_names[setting]), value);
}

/* The steps run even where there is no cache to test, since they can still find wrong data. */
static enum readiness prove_cache(struct work *work)
{
    if (is_tuned_to(work, SETTING_MR_CACHE, "off") ||
        is_tuned_to(work, SETTING_MR_CACHE_ENTRIES, "0") ||
        is_tuned_to(work, SETTING_LAZY_DEREGISTRATION, "off"))
        return CASE_IS_READY;
    struct probe_result result;
    if (!ask(work, PROBE_CACHE, &result))
        return CASE_AWAITS_PROBE;
    if (!result.value)
        work->result->skip_reason = phrase("nothing went wrong, but %s", result.reason);
    return CASE_IS_READY;
}

static enum readiness find_gpu(struct work *work)
{
    struct probe_result result;
    if (!ask(work, PROBE_GPU, &result))
        return CASE_AWAITS_PROBE;
    return result.value ? CASE_IS_READY : skip(work, phrase("%s", result.reason));
}

/* Links that one group cuts or mends could be another's too. Task 0 leads, since it is the last to
 * leave a job and so can always mend them. */
static enum readiness keep_one_group(struct work *work)
{
    json_t *groups = work->result->groups;
    while (json_array_size(groups) > 1)
        json_array_remove(groups, json_array_size(groups) - 1);
    json_set_integer(json_array_get(groups, 0), "leader", 0);
    return CASE_IS_READY;
}

static enum readiness place(struct work *work, const struct selected_case *selected)
{
    const struct job *job = work->preparer->job;
    struct placement_request request = {
        job->hosts,
        job->bootstrap.task_count,
        job->bootstrap.task_count == 1 ? work->preparer->request->local_ranks : 0,
        work->setup.ranks,
        work->setup.ranks_per_process,
        work->within_node,
        job->avoided_hosts};
    work->result->groups = placement_make(&request);
    return selected->cuts_links ? keep_one_group(work) : CASE_IS_READY;
}

static enum readiness settle(struct work *work, const struct selected_case *selected)
{
    if (!scenario_accepts_provider(&selected->point, work->provider))
        return skip(work, phrase("the scenario is not for %s", work->provider));
    if (selected->cuts_links &&
        !*params_text(work->preparer->job->options.params, PARAM_FAULT_LINK_COMMAND))
        return skip(work, phrase("it cuts a link, which needs the parameter fault.link-command"));
    if (*work->setup.unknown_variable)
        return skip(
            work, phrase("$%s is not known before the ranks start", work->setup.unknown_variable));
    enum readiness readiness = apply_tuning(work);
    if (readiness == CASE_IS_READY && selected->uses_gpu)
        readiness = find_gpu(work);
    if (readiness == CASE_IS_READY &&
        (selected->uses_threshold || selected->is_sweep || work->setup.needs & NEED_RENDEZVOUS))
        readiness = find_threshold(work);
    if (readiness == CASE_IS_READY && work->setup.needs & NEED_MR_CACHE)
        readiness = prove_cache(work);
    return readiness == CASE_IS_READY && !work->result->groups ? place(work, selected) : readiness;
}

enum readiness preparation_make(const struct preparer *preparer,
                                const struct selected_case *selected, json_t *provider,
                                json_t *groups, struct preparation *preparation,
                                struct error *error)
{
    struct work work = {preparer, preparation, .provider = json_get_text(provider, "provider")};
    bool valid = setup_evaluate(&selected->point, provider, &work.setup, error);
    *preparation =
        (struct preparation){.order = {&selected->point,
                                       preparer->request->overrides,
                                       provider,
                                       preparer->request->domain,
                                       {json_incref(work.setup.environment), json_object()},
                                       NULL,
                                       0},
                             .groups = json_incref(groups)};
    work.within_node = work.setup.within_node || provider_traits(work.provider).node_local;
    enum readiness readiness = valid ? settle(&work, selected) : CASE_IS_INVALID;
    setup_clear(&work.setup);
    return readiness;
}

void preparation_clear(struct preparation *preparation)
{
    json_decref(preparation->order.tuned.environment);
    json_decref(preparation->order.tuned.domain_values);
    json_decref(preparation->groups);
    *preparation = (struct preparation){0};
}
