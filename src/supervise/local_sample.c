#include "local_sample.h"

#include "fabdiag/results/event.h"
#include "fabdiag/supervise/details.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/proc.h"
#include "fabdiag/util/sockets.h"

enum {
    LOG_LINES = 24
};

/* The state that the agent has put the rank in, which its page cannot show; STATE_COUNT if nothing.
 */
static enum row_state imposed_state(const struct worker_handle *worker)
{
    return worker->has_crashed  ? STATE_CRASHED
           : worker->fault      ? STATE_STUCK
           : worker->was_killed ? STATE_KILLED
           : worker->last_state ? STATE_ENDED
           : worker->is_frozen  ? STATE_FROZEN
                                : STATE_COUNT;
}

static json_t *describe_rank(struct local_sample *local_sample, const struct params *params,
                             struct worker_handle *worker, int index, struct traffic_totals *totals)
{
    const struct page *page = &worker->pages[index];
    struct observation_terms terms = {worker_handle_age_ms(worker),
                                      params_integer(params, PARAM_VIEW_STALL) / MILLISECOND,
                                      imposed_state(worker), worker->first_rank + index};
    json_t *row = observer_describe(&worker->observers[index], page, terms, totals);
    uint32_t number = worker->leader.case_number;
    row_set(row, ROW_CASE, json_integer(number < FIRST_PROBE_NUMBER ? (int64_t)number : NO_CASE));
    row_set(row, ROW_GROUP, json_integer(worker->leader.group));
    row_set(row, ROW_HOST, json_text(host_name().text));
    int64_t pinned = worker->id && !worker->has_exited ? proc_status(worker->id, "VmPin") : -1;
    row_set(row, ROW_PINNED, pinned < 0 ? NULL : json_integer(pinned));
    json_t *details = details_of_page(page, terms.now_ms);
    json_set_integer(details, "pid", worker->id);
    json_object_set_new(details, "log", output_lines(&worker->log, LOG_LINES));
    json_object_set(details, "nics", details_nics(&local_sample->nics, params, page));
    row_set(row, ROW_DETAILS, details);
    return row;
}

static void add_worker(struct local_sample *local_sample, const struct params *params,
                       struct worker_handle *worker, json_t *sample, struct traffic_totals *totals)
{
    for (int i = 0; worker->pages && !worker->is_replaced && i < worker->rank_count; i++) {
        json_t *row = describe_rank(local_sample, params, worker, i, totals);
        details_add_latencies(&worker->pages[i], sample_case(sample, row_integer(row, ROW_CASE)));
        sample_add_row(sample, row);
    }
}

json_t *local_sample_take(struct local_sample *local_sample, const struct params *params,
                          const struct list *workers)
{
    json_t *sample = sample_create();
    struct traffic_totals totals = local_sample->retired;
    LIST_EACH(struct worker_handle, worker, *workers)
        add_worker(local_sample, params, worker, sample, &totals);
    if (!workers->first)
        sample_merge(sample, local_sample->last_ranks);
    int64_t now = clock_now_ns();
    traffic_totals_store(totals, now - local_sample->taken_ns, sample);
    local_sample->taken_ns = now;
    local_sample->retired = (struct traffic_totals){0};
    return sample;
}

void local_sample_retire(struct local_sample *local_sample, const struct params *params,
                         struct worker_handle *worker)
{
    bool is_watched =
        local_sample->taken_ns && clock_now_ns() - local_sample->taken_ns <
                                      2 * params_integer(params, PARAM_VIEW_INTERVAL) + 5 * SECOND;
    if (!is_watched || local_sample->last_case != worker->leader.case_number) {
        json_decref(local_sample->last_ranks);
        local_sample->last_ranks = NULL;
    }
    if (!is_watched)
        return;
    local_sample->last_ranks =
        local_sample->last_ranks ? local_sample->last_ranks : sample_create();
    local_sample->last_case = worker->leader.case_number;
    add_worker(local_sample, params, worker, local_sample->last_ranks, &local_sample->retired);
}

void local_sample_clear(struct local_sample *local_sample)
{
    json_decref(local_sample->last_ranks);
    json_decref(local_sample->nics);
}
