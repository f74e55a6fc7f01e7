#include "model.h"

#include "fabdiag/util/text.h"

#include <inttypes.h>
#include <string.h>

enum {
    THROUGHPUT_KEPT = 1024 /* more than a terminal has columns */
};

const char *const verdict_names[] = {"pass", "fail", "skip", "known", NULL};

static void keep(json_t **place, json_t *value)
{
    json_incref(value);
    json_decref(*place);
    *place = value;
}

const struct model_case *model_case(const struct model *model, int64_t number)
{
    return (uint64_t)number < model->cases.count ? &model->cases.items[number] : NULL;
}

enum verdict model_verdict(const struct model_case *entry)
{
    int verdict = text_index(verdict_names, json_get_text(entry->result, "verdict"));
    return verdict < 0 ? VERDICT_COUNT : (enum verdict)verdict;
}

const json_t *model_sampled_now(const struct model *model, int64_t number)
{
    return json_object_get(json_object_get(model->sample, "cases"),
                           phrase("%" PRId64, number).text);
}

const json_t *model_rows(const struct model *model)
{
    return json_object_get(model->sample, "ranks");
}

double model_total(const struct model *model, const char *name)
{
    return json_get_real(json_object_get(model->sample, "totals"), name);
}

void model_add_throughput(struct model *model, double bytes_per_s)
{
    if (model->throughput.count == 2 * (size_t)THROUGHPUT_KEPT) {
        memcpy(model->throughput.items, model->throughput.items + THROUGHPUT_KEPT,
               THROUGHPUT_KEPT * sizeof(double));
        model->throughput.count = THROUGHPUT_KEPT;
    }
    ARRAY_PUSH(model->throughput, LARGER(bytes_per_s, 0));
}

static void take_sample(struct model *model, json_t *sample)
{
    const char *number = NULL;
    json_t *state = NULL;
    keep(&model->sample, sample);
    model->sample_count++;
    model_add_throughput(model, model_total(model, "bytes_per_s"));
    json_object_foreach(json_object_get(sample, "cases"), number, state) {
        uint64_t index = strtoull(number, NULL, 10);
        if (index < model->cases.count)
            keep(&model->cases.items[index].sampled, state);
    }
}

/* The events are left as they are, since a replay applies them again. */
static void take_links(struct model *model, json_t *news)
{
    json_t *pairs = json_object_get(model->links, "pairs");
    if (pairs && !json_object_get(news, "hosts")) {
        json_array_extend(pairs, json_object_get(news, "pairs"));
        return;
    }
    json_decref(model->links);
    model->links = json_copy(news);
    json_object_set_new(model->links, "pairs", json_array());
    json_array_extend(json_object_get(model->links, "pairs"), json_object_get(news, "pairs"));
}

static void plan_cases(struct model *model, const json_t *plans)
{
    for (size_t i = 0; i < json_array_size(plans); i++)
        ARRAY_PUSH(model->cases,
                   (struct model_case){.plan = json_incref(json_array_get(plans, i))});
    keep(&model->ending, NULL);
}

static void start_case(struct model *model, struct model_case *entry, const struct event *event)
{
    if (json_object_get(event->data, "source"))
        keep(&model->last_source, json_object_get(event->data, "source"));
    keep(&entry->start, event->data);
    keep(&entry->source, model->last_source);
    entry->stage = CASE_RUNNING;
    entry->started_seconds = event->seconds;
    model->last_started = event->case_number;
    ARRAY_PUSH(model->running, event->case_number);
}

static void stop_case(struct model *model, int64_t number)
{
    size_t kept = 0;
    ARRAY_EACH(other, model->running)
        if (*other != number)
            model->running.items[kept++] = *other;
    model->running.count = kept;
    model->cases.items[number].stage = CASE_STOPPED;
}

static void apply_to_case(struct model *model, struct model_case *entry, const struct event *event)
{
    if (event->kind == EVENT_CASE_STARTED && entry->stage == CASE_PLANNED)
        start_case(model, entry, event);
    if (event->kind == EVENT_CASE_STOPPED || event->kind == EVENT_CASE_ENDED)
        stop_case(model, event->case_number);
    if (event->kind != EVENT_CASE_ENDED)
        return;
    keep(&entry->result, event->data);
    entry->stage = CASE_ENDED;
    model->ended++;
    model->last_end_seconds = event->seconds;
    if (model_verdict(entry) != VERDICT_COUNT)
        model->tallies[model_verdict(entry)]++;
}

void model_apply(struct model *model, const struct event *event)
{
    const struct model_case *entry = model_case(model, event->case_number);
    model->seconds = LARGER(model->seconds, event->seconds);
    switch (event->kind) {
    case EVENT_RUN_STARTED:
        keep(&model->run, event->data);
        break;
    case EVENT_CASES_PLANNED:
        plan_cases(model, json_object_get(event->data, "cases"));
        break;
    case EVENT_HOLD:
        model->is_held = json_get_flag(event->data, "held");
        break;
    case EVENT_NOTE:
        keep(&model->note, event->data);
        model->note_count++;
        break;
    case EVENT_LINKS:
        take_links(model, event->data);
        break;
    case EVENT_SAMPLE:
        take_sample(model, event->data);
        break;
    case EVENT_RUN_ENDED:
        keep(&model->ending, event->data);
        while (model->running.count)
            stop_case(model, model->running.items[0]);
        break;
    default:
        if (entry && entry->stage != CASE_ENDED)
            apply_to_case(model, &model->cases.items[event->case_number], event);
        break;
    }
}

void model_clear(struct model *model)
{
    ARRAY_EACH(entry, model->cases) {
        json_decref(entry->plan);
        json_decref(entry->start);
        json_decref(entry->source);
        json_decref(entry->sampled);
        json_decref(entry->result);
    }
    json_decref(model->run);
    json_decref(model->ending);
    json_decref(model->sample);
    json_decref(model->last_source);
    json_decref(model->note);
    json_decref(model->links);
    free(model->cases.items);
    free(model->running.items);
    free(model->throughput.items);
    *model = (struct model){0};
}
