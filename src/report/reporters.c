#include "checkpoint.h"

#include "fabdiag/util/file.h"
#include "fabdiag/util/memory.h"

static const struct reporter *const reporters[] = {&terminal_reporter, &tap_reporter,
                                                   &json_reporter,     &junit_reporter,
                                                   &html_reporter,     &recording_reporter};

const char *const live_formats[] = {"pretty", "tap", NULL};

struct active_report {
    const struct reporter *reporter;
    const char *path;
    void *state;
    struct checkpoint checkpoint;
};

struct reports {
    struct report_options options;
    ARRAY(struct active_report) active;
    json_t *results;
    bool has_failed;
    struct error failure;
};

struct reports *reports_create(struct report_options options)
{
    struct reports *reports = NEW(struct reports);
    reports->options = options;
    return reports;
}

bool reports_add(struct reports *reports, const char *format, const char *path, struct error *error)
{
    if (!text_equal(path, "-") && !file_check_writable(path, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(reporters); i++) {
        if (text_equal(reporters[i]->name, format)) {
            ARRAY_PUSH(reports->active,
                       (struct active_report){reporters[i], path,
                                              .state = allocate(1, reporters[i]->state_size)});
            return true;
        }
    }
    return error_set(error, "there is no format '%s'", format);
}

static void add_to_results(struct reports *reports, const struct event *event)
{
    if (event->kind == EVENT_RUN_STARTED)
        reports->results = json_pack("{ss}", "format", RESULTS_FORMAT);
    if (event->kind == EVENT_RUN_STARTED || event->kind == EVENT_RUN_ENDED)
        json_object_update(reports->results, event->data);
    json_t *cases = json_child_array(reports->results, "cases");
    if (event->kind == EVENT_CASE_ENDED)
        json_array_append(cases, event->data);
}

static struct report_context context_of(const struct reports *reports,
                                        const struct active_report *report)
{
    return (struct report_context){reports->options, report->path, results_decode(reports->results),
                                   report->state};
}

static bool consume(void *context, const struct event *event)
{
    struct reports *reports = context;
    add_to_results(reports, event);
    ARRAY_EACH(report, reports->active) {
        struct report_context own = context_of(reports, report);
        if (report->reporter->form)
            checkpoint_take(&report->checkpoint, report->reporter, report->path, reports->results,
                            event);
        if (report->reporter->print)
            report->reporter->print(&own, event);
        else if (event->kind == EVENT_RUN_ENDED &&
                 !report_write(report->reporter->form, reports->results, report->path,
                               &reports->failure))
            reports->has_failed = true;
    }
    return fflush(stdout) == 0 && !ferror(stdout);
}

struct event_sink reports_sink(struct reports *reports)
{
    return (struct event_sink){consume, reports};
}

void reports_retell(struct reports *reports, const json_t *results)
{
    const json_t *cases = json_object_get(results, "cases");
    json_t *run = json_copy((json_t *)results);
    json_object_del(run, "cases");
    consume(reports, &(struct event){EVENT_RUN_STARTED, run, .case_number = NO_CASE});
    for (size_t i = 0; i < json_array_size(cases); i++)
        consume(reports, &(struct event){EVENT_CASE_ENDED, json_array_get(cases, i),
                                         .case_number = (int64_t)i});
    consume(reports, &(struct event){EVENT_RUN_ENDED, run, .case_number = NO_CASE});
    json_decref(run);
}

const json_t *reports_results(const struct reports *reports)
{
    return reports->results;
}

bool reports_finish(struct reports *reports, struct error *error)
{
    bool ok = !reports->has_failed;
    if (!ok)
        *error = reports->failure;
    ARRAY_EACH(report, reports->active) {
        struct report_context own = context_of(reports, report);
        ok = (!report->reporter->finish || report->reporter->finish(&own, error)) && ok;
        checkpoint_clear(&report->checkpoint);
        free(report->state);
    }
    json_decref(reports->results);
    free(reports->active.items);
    free(reports);
    return ok;
}
