#include "outcome.h"

void outcome_pass(struct case_run *run)
{
    const char *key = NULL;
    json_t *unused = NULL;
    json_object_foreach(run->notes.must_vary, key, unused) {
        const json_t *seen = json_object_get(run->notes.observed, key);
        if (json_array_size(seen) != 1 || run->finding->verdict)
            continue;
        run->notes.is_unlucky = true;
        finding_skip(run->finding, "the race only ever went one way: '%s' was always %s", key,
                     json_item_text(seen, 0));
    }
    if (run->model->unchecked)
        notes_observe(&run->notes, "unchecked", run->model->unchecked);
    finding_set(run->finding, VERDICT_PASS, NONE, "");
}

/* A broken node stops the run, as no later case would fare better. But where the case has variables
 * of its own, they may be the cause, so it fails alone. */
void outcome_take_unsupported(struct case_run *run, int rank, int status, bool is_node_broken,
                              const char *reason)
{
    if (!is_node_broken)
        run->notes.was_refused |= finding_set(run->finding, VERDICT_SKIP, NONE, reason) && status;
    else if (run->stage != STAGE_SET_UP || !json_object_size(run->order.environment))
        finding_set(run->finding, VERDICT_FATAL, rank, reason);
    else
        finding_fail(run->finding, FAILURE_WRONG_RESULT, (struct blame){.rank = rank},
                     "on rank %d, with the case's own variables, %s", rank, reason);
}

void outcome_take_fault(struct case_run *run, json_t *fault)
{
    struct finding *finding = run->finding;
    unsigned kind = 0;
    unsigned rank = 0;
    int is_fatal = false;
    const char *message = "";
    json_unpack(fault, "{s?i s?i s?b s?s}", "failure", &kind, "rank", &rank, "fatal", &is_fatal,
                "message", &message);
    kind %= FAILURE_KIND_COUNT;
    rank %= run->model->rank_count;
    /* What a peer saw of a crash may arrive before the news of it, but the crash is the cause. */
    if (kind == FAILURE_CRASH && finding->verdict == VERDICT_FAIL &&
        finding->kind != FAILURE_CRASH && finding->kind != FAILURE_CORRUPT)
        finding_clear(finding);
    if (is_fatal) {
        finding_set(finding, VERDICT_FATAL, (int)rank, message);
    } else if (!finding->verdict) {
        finding_fail(finding, kind, (struct blame){.rank = (int)rank}, "%s", message);
        json_object_del(fault, "failure");
        json_decref(run->notes.fault);
        run->notes.fault = json_incref(fault);
    }
    json_decref(fault);
}
