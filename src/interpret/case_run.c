#include "case_run.h"

#include <unistd.h>

static void load_case(struct case_run *run, const struct scenario_file *file)
{
    struct error error;
    uint32_t ranks = run->model->rank_count;
    scenario_case_init(&run->point, &file->scenarios[run->order.document], run->order.point);
    run->position = &run->point.scenario->root->position;
    if (!setup_evaluate(&run->point, run->order.provider, &run->setup, &error) ||
        !survey_case(&run->point, &run->setup, ranks, &run->survey, &error))
        finding_reject(run->finding, &error);
    else if (run->survey.ranks_named > ranks)
        finding_skip(run->finding, "needs %u ranks, and there are %u", run->survey.ranks_named,
                     ranks);
}

struct case_run *case_run_create(const struct params *params, struct tree *tree,
                                 struct frame_address address, struct case_order order,
                                 const struct scenario_file *file)
{
    struct case_run *run = NEW(struct case_run);
    *run = (struct case_run){
        params,
        tree,
        address,
        order,
        provider_traits(order.provider_name),
        .ranks = allocate(order.ranks, sizeof *run->ranks),
        .finding = NEW(struct finding),
        .notes = notes_create(),
        .clock.last_real_ns = clock_now_ns(),
        .random_state = ((uint64_t)params_integer(params, PARAM_RUN_SEED) << 32 | address.group) +
                        ((uint64_t)order.round << 20),
    };
    run->model = model_create((uint32_t)order.ranks, run->finding);
    json_set_integer(run->notes.facts, "ranks", order.ranks);
    json_set_integer(run->notes.facts, "page_size", sysconf(_SC_PAGESIZE));
    json_object_set(run->notes.facts, "rendezvous_threshold", order.threshold);
    if (file)
        load_case(run, file);
    run->clock.timeout_ns = case_run_timeout_ns(run);
    run->clock.is_timeout_fixed = run->setup.timeout_ns != 0;
    run->model->caches_registrations = run->provider.caches_registrations;
    run->model->stale_registration_advice =
        run->survey.capabilities & CAPABILITY_DEVICE_MEMORY
            ? "FI_MR_CACHE_MAX_COUNT=0 avoids it, where libfabric's cache is at fault"
            : run->provider.stale_registration_advice;
    return run;
}

void case_run_free(struct case_run *run)
{
    cuts_clear(&run->cuts, run->params);
    model_free(run->model);
    finding_clear(run->finding);
    notes_clear(&run->notes);
    survey_clear(&run->survey);
    setup_clear(&run->setup);
    scenario_case_clear(&run->point);
    free(run->clock.cpu_debts_ns.items);
    free(run->processes.items);
    free(run->atomic_limits.items);
    free(run->finding);
    free(run->ranks);
    free(run);
}

int64_t case_run_timeout_ns(const struct case_run *run)
{
    return run->setup.timeout_ns ? params_scale(run->params, run->setup.timeout_ns)
                                 : params_deadline_ns(run->params, PARAM_DEADLINE_CASE);
}

void case_run_tell(struct case_run *run, uint32_t process, enum frame_type type, const void *body,
                   size_t size)
{
    struct frame_address address = run->address;
    address.to_task = run->processes.items[process].task;
    address.process = process;
    tree_send(run->tree, type, address, body, size);
}
