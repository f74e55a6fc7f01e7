#include "probes.h"

#include "fabdiag/results/result.h"

#include "placement.h"

#include <string.h>

static const struct {
    const char *source;
    const char *result; /* of the step with the id "probe" */
    const char *if_absent;
    const char *if_failed;
} specs[PROBE_KIND_COUNT] = {
    [PROBE_THRESHOLD] = {"steps: [threshold: {rank: 0, to: 1, id: probe}]", "size",
                         "no send up to 16 MiB waits for its receive",
                         "the rendezvous threshold could not be measured"},
    [PROBE_CACHE] = {"ranks: 1\n"
                     "steps:\n"
                     "  - alloc: {rank: 0, id: page, size: $page_size}\n"
                     "  - register: {id: first, buffer: page}\n"
                     "  - deregister: first\n"
                     "  - register: {id: probe, buffer: page}\n",
                     "hit", "the provider shows no registration cache",
                     "no registration cache could be proved"},
    [PROBE_GPU] = {"ranks: 1\n"
                   "steps:\n"
                   "  - alloc: {rank: 0, id: memory, size: 8, kind: device}\n"
                   "  - sample: {rank: 0, id: probe}\n",
                   "posted", "", "it needs device memory"},
};

struct probe {
    struct list_link link;
    enum probe_kind kind;
    json_t *key;
    struct dispatch dispatch;
    char reason[512];
};

struct probes {
    struct job *job;
    struct scenario_file *files[PROBE_KIND_COUNT];
    struct list all;
    uint32_t count;
    const struct dispatch *failure; /* until it is taken */
};

struct probes *probes_create(struct job *job)
{
    struct probes *probes = NEW(struct probes);
    probes->job = job;
    for (int kind = 0; kind < PROBE_KIND_COUNT; kind++) {
        struct bytes source = {(char *)specs[kind].source, strlen(specs[kind].source)};
        struct error impossible;
        probes->files[kind] =
            allocated(scenario_file_parse("probe", "probe", source, NULL, &impossible));
    }
    return probes;
}

void probes_free(struct probes *probes)
{
    LIST_EACH(struct probe, probe, probes->all) {
        json_decref(probe->key);
        dispatch_clear(&probe->dispatch);
        free(probe);
    }
    for (int kind = 0; kind < PROBE_KIND_COUNT; kind++)
        scenario_file_free(probes->files[kind]);
    free(probes);
}

static struct probe *start(struct probes *probes, enum probe_kind kind, struct dispatch_order order,
                           bool within_node)
{
    struct job *job = probes->job;
    struct placement_request request = {job->hosts,
                                        job->bootstrap.task_count,
                                        .ranks = kind == PROBE_THRESHOLD ? 2 : 1,
                                        .ranks_per_process = 1,
                                        .within_node = within_node,
                                        .avoided_hosts = job->avoided_hosts};
    json_t *groups = placement_make(&request);
    struct scenario_case point;
    scenario_case_init(&point, probes->files[kind]->scenarios, 0);
    order.point = &point;
    order.overrides = NULL;
    struct probe *probe = NEW(struct probe);
    probe->kind = kind;
    dispatch_start(&probe->dispatch, job, FIRST_PROBE_NUMBER + probes->count++,
                   json_pack("[O]", json_array_get(groups, 0)), &order);
    list_append(&probes->all, &probe->link);
    scenario_case_clear(&point);
    json_decref(groups);
    return probe;
}

static struct result outcome_of(const struct probe *probe)
{
    return result_decode(json_array_get(probe->dispatch.outcomes, 0));
}

static struct probe_result result_of(struct probe *probe, enum probe_kind kind)
{
    struct result outcome = outcome_of(probe);
    json_t *value = json_object_get(json_object_get(outcome.measures, "probe"), specs[kind].result);
    if (outcome.verdict != VERDICT_PASS) {
        TEXT_SET(probe->reason, phrase("%s: %s", specs[kind].if_failed, outcome.message).text);
        return (struct probe_result){NULL, probe->reason};
    }
    bool found = json_is_integer(value) && (kind != PROBE_CACHE || json_integer_value(value));
    return (struct probe_result){found ? value : NULL, specs[kind].if_absent};
}

/* Then it says nothing of the provider's features. */
static bool has_failed(const struct probe *probe)
{
    struct result outcome = outcome_of(probe);
    return outcome.verdict == VERDICT_FATAL || outcome.verdict == VERDICT_FAIL;
}

bool probes_ask(struct probes *probes, enum probe_kind kind, struct dispatch_order order,
                bool within_node, struct probe_result *result)
{
    json_t *key =
        json_pack("[ibOoo]", (int)kind, within_node, order.provider,
                  json_copy(order.tuned.environment), json_copy(order.tuned.domain_values));
    struct probe *found = NULL;
    LIST_EACH(struct probe, probe, probes->all)
        if (json_equal(probe->key, key))
            found = probe;
    if (!found) {
        found = start(probes, kind, order, within_node);
        found->key = json_incref(key);
    }
    json_decref(key);
    if (!dispatch_is_done(&found->dispatch))
        return false;
    if (has_failed(found))
        probes->failure = &found->dispatch;
    *result = result_of(found, kind);
    return true;
}

const struct dispatch *probes_take_failure(struct probes *probes)
{
    const struct dispatch *failure = probes->failure;
    probes->failure = NULL;
    return failure;
}

/* To the case that needs it, all of a probe is set-up, which the case's defects do not excuse. */
static void recast_as_set_up(struct probe *probe)
{
    struct result outcome = outcome_of(probe);
    if (outcome.verdict != VERDICT_FAIL || outcome.stage == STAGE_SET_UP)
        return;
    char *message =
        text_format("during set-up, %s: %s", specs[probe->kind].if_failed, outcome.message);
    outcome.message = message;
    outcome.stage = STAGE_SET_UP;
    outcome.step = outcome.operation = NULL;
    json_array_set_new(probe->dispatch.outcomes, 0, result_encode(&outcome));
    free(message);
}

bool probes_take_outcome(struct probes *probes, const struct frame *frame)
{
    LIST_EACH(struct probe, probe, probes->all)
        if (probe->dispatch.number == frame->header.address.case_number) {
            dispatch_take_outcome(&probe->dispatch, frame);
            recast_as_set_up(probe);
        }
    return frame->header.address.case_number >= FIRST_PROBE_NUMBER;
}
