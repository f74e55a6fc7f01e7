/* A run: starts the cases in order, lets them overlap while the machine has room, and reports them
 * in order. */
#include "coordinator.h"

#include "fabdiag/scenario/shown_source.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/proc.h"
#include "repetition.h"
#include "verdict.h"

#include <string.h>

enum {
    /* Most ranks are asleep most of the time. */
    PROCESSES_PER_CPU = 8,
    MOST_PROCESSES = 32,
    /* tcp;ofi_rxm takes 170 MB a rank before it has sent anything. */
    BYTES_PER_PROCESS = 256 * 1024 * 1024,
    RANKS_OF_A_PROBE = 2,
    CASES_PER_EVENT = 1000,
};

static void stop(struct coordinator *self, enum run_end end)
{
    self->end = self->is_over ? self->end : end;
    self->is_over = true;
}

void run_abort(struct coordinator *self, const struct error *error)
{
    if (!self->is_over)
        *self->error = *error;
    stop(self, RUN_BROKEN);
}

void run_emit(struct coordinator *self, enum event_kind kind, int64_t case_number, json_t *data)
{
    struct event event = {kind, data, case_number,
                          (double)(clock_now_ns() - self->start_ns) / SECOND};
    viewers_tell(self->job->viewers, &event);
    if (!self->sink.consume(self->sink.context, &event))
        run_abort(self, &(struct error){.text = "cannot write to standard output"});
    json_decref(data);
}

struct entry *coordinator_queue(struct coordinator *self, const struct selected_case *selected,
                                json_t *provider)
{
    struct entry *entry = NEW(struct entry);
    *entry = (struct entry){(uint32_t)self->entries.count, selected, .provider = provider,
                            .results = json_array()};
    ARRAY_PUSH(self->entries, entry);
    ARRAY_PUSH(self->queue, entry);
    return entry;
}

static json_t *name_case(const struct entry *entry)
{
    return json_pack("{sosO}", "id", json_text(entry->selected->point.id), "provider",
                     json_object_get(entry->provider, "provider"));
}

void coordinator_announce(struct coordinator *self, size_t first)
{
    for (; first < self->entries.count; first += CASES_PER_EVENT) {
        json_t *cases = json_array();
        for (size_t i = first; i < SMALLER(first + CASES_PER_EVENT, self->entries.count); i++)
            json_array_append_new(cases, name_case(self->entries.items[i]));
        run_emit(self, EVENT_CASES_PLANNED, NO_CASE, json_pack("{so}", "cases", cases));
    }
}

struct entry *coordinator_repeat(struct coordinator *self, struct entry *original)
{
    struct entry *entry = coordinator_queue(self, original->selected, original->provider);
    entry->groups = json_incref(original->groups);
    original->was_repeated = true;
    struct entry **next = &self->queue.items[self->started];
    memmove(next + 1, next, (self->queue.count - 1 - self->started) * sizeof *next);
    *next = entry;
    coordinator_announce(self, entry->number);
    return entry;
}

static int64_t most_processes_on_a_host(const struct coordinator *self, const struct entry *entry)
{
    json_t *per_host = json_object();
    int64_t most = 0;
    for (size_t group = 0; group < json_array_size(entry->preparation.groups); group++) {
        const json_t *tasks =
            json_object_get(json_array_get(entry->preparation.groups, group), "tasks");
        for (size_t i = 0; i < json_array_size(tasks); i++) {
            const char *host = self->job->hosts[json_integer_value(json_array_get(tasks, i))];
            json_set_integer(per_host, host, json_get_integer(per_host, host) + 1);
            most = LARGER(most, json_get_integer(per_host, host));
        }
    }
    json_decref(per_host);
    return most;
}

/* On the node with the least room in /dev/shm. A probe may start at any time, and counts too. */
static int64_t spare_endpoints(const struct coordinator *self, const struct entry *entry)
{
    struct provider traits = provider_traits(json_get_text(entry->provider, "provider"));
    traits = traits.helper ? provider_traits(traits.helper) : traits;
    int64_t least = INT32_MAX;
    for (size_t i = 0; traits.shared_bytes && i < json_array_size(self->profiles); i++) {
        const json_t *room = json_object_get(json_array_get(self->profiles, i), "shared_memory");
        least = SMALLER(least, shared_memory_spare_endpoints(&traits, room));
    }
    return LARGER(least - RANKS_OF_A_PROBE, 1);
}

static double load_of(const struct coordinator *self, const struct entry *entry)
{
    if (entry->selected->runs_alone)
        return 1;
    int64_t jobs = params_integer(self->job->options.params, PARAM_RUN_JOBS);
    double processes = (double)most_processes_on_a_host(self, entry);
    const json_t *group = json_array_get(entry->preparation.groups, 0);
    double ranks_per_process = (double)json_get_integer(group, "ranks") /
                               (double)LARGER(json_array_size(json_object_get(group, "tasks")), 1);
    double of_shared_memory = processes * ranks_per_process / (double)spare_endpoints(self, entry);
    if (jobs)
        return LARGER(1.0 / (double)jobs, of_shared_memory);
    int room = SMALLER(PROCESSES_PER_CPU * proc_usable_cpus(), MOST_PROCESSES);
    double bytes = processes * (BYTES_PER_PROCESS + entry->selected->most_bytes);
    double of_machine = LARGER(processes / room, bytes / self->memory_bytes);
    return LARGER(of_machine, of_shared_memory);
}

/* The groups take turns, so the case's load is that of one group. */
static void keep_one_group(struct entry *entry)
{
    json_t *groups = entry->preparation.groups;
    size_t count = json_array_size(groups);
    entry->preparation.groups = json_pack("[O]", json_array_get(groups, entry->number % count));
    entry->load /= entry->selected->runs_alone ? 1 : (double)count;
    json_decref(groups);
}

/* The case would fail in set-up as its probe did, so it must not be skipped. */
static void fail_with_probe(struct entry *entry, const struct dispatch *probe)
{
    entry->dispatch = *probe;
    json_incref(entry->dispatch.groups);
    entry->dispatch.outcomes = json_deep_copy(probe->outcomes);
    json_set_integer(json_array_get(entry->dispatch.outcomes, 0), "line",
                     entry->selected->point.scenario->root->position.line);
    entry->is_done = entry->is_prepared = true;
}

/* False if the case has to wait. */
static bool prepare(struct coordinator *self, struct entry *entry)
{
    preparation_clear(&entry->preparation);
    enum readiness readiness = preparation_make(&self->preparer, entry->selected, entry->provider,
                                                entry->groups, &entry->preparation, self->error);
    if (readiness == CASE_IS_INVALID)
        stop(self, RUN_BAD_SCENARIO);
    const struct dispatch *failed_probe = probes_take_failure(self->preparer.probes);
    if (failed_probe) {
        fail_with_probe(entry, failed_probe);
        return true;
    }
    entry->is_done = readiness == CASE_IS_SKIPPED;
    entry->is_prepared = readiness == CASE_IS_READY || entry->is_done;
    entry->load = load_of(self, entry);
    if (self->request->scatters && json_array_size(entry->preparation.groups) > 1)
        keep_one_group(entry);
    return entry->is_prepared;
}

static void start_case(struct coordinator *self, struct entry *entry)
{
    const struct scenario *scenario = entry->selected->point.scenario;
    entry->is_running = true;
    self->running++;
    self->load += entry->load;
    self->view_control.may_start_one = false;
    verdict_mark_listed(self->request->known, entry->provider,
                        json_get_text(self->preparer.inventory, "libfabric"), entry->selected,
                        entry->preparation.groups);
    dispatch_start(&entry->dispatch, self->job, entry->number,
                   json_incref(entry->preparation.groups), &entry->preparation.order);
    json_t *start = name_case(entry);
    json_set_text(start, "file", scenario->file->path);
    json_set_integer(start, "line", scenario->root->position.line);
    json_set_integer(start, "groups", (int64_t)json_array_size(entry->preparation.groups));
    /* A matrix's cases follow each other, so most can do without the text. */
    if (self->last_source != scenario->file) {
        char *text = scenario_shown_source(scenario->file);
        json_set_text(start, "source", text);
        free(text);
    }
    self->last_source = scenario->file;
    run_emit(self, EVENT_CASE_STARTED, entry->number, start);
}

static void start_cases(struct coordinator *self)
{
    for (; !self->is_over && self->started < self->queue.count; self->started++) {
        struct entry *entry = self->queue.items[self->started];
        bool must_wait = (self->running && self->load > 0.999) ||
                         (self->view_control.is_held && !self->view_control.may_start_one);
        if (!entry->is_done && (must_wait || (!entry->is_prepared && !prepare(self, entry))))
            return;
        if (entry->is_done)
            continue;
        if (self->running && self->load + entry->load > 1.001)
            return;
        start_case(self, entry);
    }
}

static json_t *judge_round(const struct coordinator *self, const struct entry *entry)
{
    struct verdict_request request = {self->job,
                                      self->request,
                                      json_get_text(self->preparer.inventory, "libfabric"),
                                      entry->selected,
                                      entry->provider,
                                      &entry->dispatch,
                                      entry->preparation.order.tuned.environment,
                                      entry->disturbance,
                                      entry->preparation.skip_reason.text,
                                      .defines = self->shown.defines};
    return verdict_make(&request);
}

/* False if the round that has just ended is the case's last. */
static bool start_next_round(struct coordinator *self, struct entry *entry)
{
    if (json_array_size(entry->results) + 1 >= self->request->repeats ||
        verdict_find_obstacle(&entry->dispatch))
        return false;
    struct result result = result_decode(judge_round(self, entry));
    if (!repetition_is_worth_another(&result, self->request->fails_fast)) {
        json_decref(result.json);
        return false;
    }
    json_array_append_new(entry->results, result.json);
    dispatch_clear(&entry->dispatch);
    entry->preparation.order.round++;
    dispatch_start(&entry->dispatch, self->job, entry->number,
                   json_incref(entry->preparation.groups), &entry->preparation.order);
    return true;
}

static void take_outcomes(struct coordinator *self)
{
    for (struct frame frame; frame_queue_pop(&self->job->outcomes, &frame);) {
        uint32_t number = frame.header.address.case_number;
        if (probes_take_outcome(self->preparer.probes, &frame) || number >= self->entries.count ||
            !self->entries.items[number]->is_running)
            continue;
        struct entry *entry = self->entries.items[number];
        dispatch_take_outcome(&entry->dispatch, &frame);
        if (!dispatch_is_done(&entry->dispatch) || start_next_round(self, entry))
            continue;
        entry->is_running = false;
        entry->is_done = true;
        self->running--;
        self->load -= entry->load;
        run_emit(self, EVENT_CASE_STOPPED, number, json_object());
    }
}

static void give_up(struct coordinator *self, const struct entry *entry, struct result obstacle)
{
    bool is_invalid = obstacle.verdict == VERDICT_INVALID;
    uint64_t task = (uint64_t)LARGER(obstacle.task, 0) % self->job->bootstrap.task_count;
    if (is_invalid)
        error_describe(self->error, NULL, "%s (in the case %s on %s)", obstacle.message,
                       entry->selected->point.id, json_get_text(entry->provider, "provider"));
    else
        error_describe(self->error, NULL, "on %s: %s", self->job->hosts[task], obstacle.message);
    self->error->located = is_invalid;
    stop(self, is_invalid ? RUN_BAD_SCENARIO : RUN_BROKEN);
}

static void report(struct coordinator *self, struct entry *entry)
{
    json_array_append_new(entry->results, judge_round(self, entry));
    json_t *result = repetition_merge(entry->results);
    json_array_clear(entry->results);
    enum verdict verdict = result_decode(result).verdict;
    self->summary.of[verdict]++;
    verdict_tally_defect(self->request->known, result, self->defects);
    run_emit(self, EVENT_CASE_ENDED, entry->number, json_incref(result));
    /* A consumer may have found it in a baseline. */
    bool stops = self->request->fails_fast && verdict == VERDICT_FAIL &&
                 !result_decode(result).excused.is_true;
    json_decref(result);
    preparation_clear(&entry->preparation);
    dispatch_clear(&entry->dispatch);
    if (stops)
        stop(self, RUN_FINISHED);
}

static void report_in_order(struct coordinator *self)
{
    while (!self->is_over && self->reported < self->started &&
           self->queue.items[self->reported]->is_done) {
        struct entry *entry = self->queue.items[self->reported];
        const json_t *obstacle = verdict_find_obstacle(&entry->dispatch);
        if (obstacle) {
            give_up(self, entry, result_decode(obstacle));
            return;
        }
        self->reported++;
        report(self, entry);
    }
}

/* Cases that had overtaken an unfinished one are results too. */
static void stop_with_job(struct coordinator *self)
{
    job_explain_stop(self->job, self->error);
    stop(self, self->job->is_broken ? RUN_BROKEN : RUN_INTERRUPTED);
    for (size_t i = self->reported; i < self->started; i++)
        if (self->queue.items[i]->is_done &&
            !verdict_find_obstacle(&self->queue.items[i]->dispatch))
            report(self, self->queue.items[i]);
}

bool run_drain(struct coordinator *self)
{
    for (bool has_news = true;
         !self->is_over && !self->job->is_stopping && self->reported < self->queue.count;) {
        view_control_sample(self);
        if (has_news) {
            take_outcomes(self);
            report_in_order(self);
            start_cases(self);
            report_in_order(self);
        }
        if (self->reported < self->queue.count && !self->is_over)
            job_turn(self->job);
        has_news = view_control_obey(self) || frame_queue_size(&self->job->outcomes) > 0;
    }
    if (self->job->is_stopping && !self->is_over)
        stop_with_job(self);
    return !self->is_over;
}
