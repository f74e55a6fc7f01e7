#include "snapshot.h"

#include "fabdiag/util/text.h"

#include <inttypes.h>
#include <string.h>

enum {
    THROUGHPUT_KEPT = 1024 /* more than a terminal has columns */
};

static void keep(json_t **place, json_t *value)
{
    json_incref(value);
    json_decref(*place);
    *place = value;
}

const struct snapshot_case *snapshot_case(const struct snapshot *snapshot, int64_t number)
{
    return (uint64_t)number < snapshot->cases.count ? &snapshot->cases.items[number] : NULL;
}

const json_t *snapshot_sampled_now(const struct snapshot *snapshot, int64_t number)
{
    return json_object_get(json_object_get(snapshot->sample, "cases"),
                           phrase("%" PRId64, number).text);
}

const json_t *snapshot_rows(const struct snapshot *snapshot)
{
    return json_object_get(snapshot->sample, "ranks");
}

double snapshot_total(const struct snapshot *snapshot, const char *name)
{
    return json_get_real(json_object_get(snapshot->sample, "totals"), name);
}

void snapshot_add_throughput(struct snapshot *snapshot, double bytes_per_s)
{
    if (snapshot->throughput.count == 2 * (size_t)THROUGHPUT_KEPT) {
        memcpy(snapshot->throughput.items, snapshot->throughput.items + THROUGHPUT_KEPT,
               THROUGHPUT_KEPT * sizeof(double));
        snapshot->throughput.count = THROUGHPUT_KEPT;
    }
    ARRAY_PUSH(snapshot->throughput, LARGER(bytes_per_s, 0));
}

static void take_sample(struct snapshot *snapshot, json_t *sample)
{
    const char *number = NULL;
    json_t *state = NULL;
    keep(&snapshot->sample, sample);
    snapshot->sample_count++;
    snapshot_add_throughput(snapshot, snapshot_total(snapshot, "bytes_per_s"));
    json_object_foreach(json_object_get(sample, "cases"), number, state) {
        uint64_t index = strtoull(number, NULL, 10);
        if (index < snapshot->cases.count)
            keep(&snapshot->cases.items[index].sampled, state);
    }
}

/* The events are left as they are, since a replay applies them again. */
static void take_links(struct snapshot *snapshot, json_t *news)
{
    json_t *pairs = json_object_get(snapshot->links, "pairs");
    if (pairs && !json_object_get(news, "hosts")) {
        json_array_extend(pairs, json_object_get(news, "pairs"));
        return;
    }
    json_decref(snapshot->links);
    snapshot->links = json_copy(news);
    json_object_set_new(snapshot->links, "pairs", json_array());
    json_array_extend(json_object_get(snapshot->links, "pairs"), json_object_get(news, "pairs"));
}

static void plan_cases(struct snapshot *snapshot, const json_t *plans)
{
    RESULT_EACH(plan, plans)
        ARRAY_PUSH(snapshot->cases, (struct snapshot_case){.id = plan.id,
                                                           .provider = plan.provider,
                                                           .plan = json_incref(plan.json)});
    keep(&snapshot->ending, NULL);
}

static void start_case(struct snapshot *snapshot, struct snapshot_case *entry,
                       const struct event *event)
{
    if (json_object_get(event->data, "source"))
        keep(&snapshot->last_source, json_object_get(event->data, "source"));
    keep(&entry->start, event->data);
    keep(&entry->source, snapshot->last_source);
    entry->stage = CASE_RUNNING;
    entry->started_seconds = event->seconds;
    snapshot->last_started = event->case_number;
    ARRAY_PUSH(snapshot->running, event->case_number);
}

static void stop_case(struct snapshot *snapshot, int64_t number)
{
    size_t kept = 0;
    ARRAY_EACH(other, snapshot->running)
        if (*other != number)
            snapshot->running.items[kept++] = *other;
    snapshot->running.count = kept;
    snapshot->cases.items[number].stage = CASE_STOPPED;
}

static void apply_to_case(struct snapshot *snapshot, struct snapshot_case *entry,
                          const struct event *event)
{
    if (event->kind == EVENT_CASE_STARTED && entry->stage == CASE_PLANNED)
        start_case(snapshot, entry, event);
    if (event->kind == EVENT_CASE_STOPPED || event->kind == EVENT_CASE_ENDED)
        stop_case(snapshot, event->case_number);
    if (event->kind != EVENT_CASE_ENDED)
        return;
    keep(&entry->result, event->data);
    entry->stage = CASE_ENDED;
    snapshot->ended++;
    snapshot->last_end_seconds = event->seconds;
    entry->verdict = verdict_parse(result_decode(entry->result).verdict_name);
    snapshot->tallies[entry->verdict] += entry->verdict != VERDICT_NONE;
}

void snapshot_apply(struct snapshot *snapshot, const struct event *event)
{
    const struct snapshot_case *entry = snapshot_case(snapshot, event->case_number);
    snapshot->seconds = LARGER(snapshot->seconds, event->seconds);
    switch (event->kind) {
    case EVENT_RUN_STARTED:
        keep(&snapshot->run, event->data);
        break;
    case EVENT_CASES_PLANNED:
        plan_cases(snapshot, json_object_get(event->data, "cases"));
        break;
    case EVENT_HOLD:
        snapshot->is_held = json_get_flag(event->data, "held");
        break;
    case EVENT_NOTE:
        keep(&snapshot->note, event->data);
        snapshot->note_count++;
        break;
    case EVENT_LINKS:
        take_links(snapshot, event->data);
        break;
    case EVENT_SAMPLE:
        take_sample(snapshot, event->data);
        break;
    case EVENT_RUN_ENDED:
        keep(&snapshot->ending, event->data);
        while (snapshot->running.count)
            stop_case(snapshot, snapshot->running.items[0]);
        break;
    default:
        if (entry && entry->stage != CASE_ENDED)
            apply_to_case(snapshot, &snapshot->cases.items[event->case_number], event);
        break;
    }
}

void snapshot_clear(struct snapshot *snapshot)
{
    ARRAY_EACH(entry, snapshot->cases) {
        json_decref(entry->plan);
        json_decref(entry->start);
        json_decref(entry->source);
        json_decref(entry->sampled);
        json_decref(entry->result);
    }
    json_decref(snapshot->run);
    json_decref(snapshot->ending);
    json_decref(snapshot->sample);
    json_decref(snapshot->last_source);
    json_decref(snapshot->note);
    json_decref(snapshot->links);
    free(snapshot->cases.items);
    free(snapshot->running.items);
    free(snapshot->throughput.items);
    *snapshot = (struct snapshot){0};
}
