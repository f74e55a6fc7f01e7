#include "runner.h"

#include "fabdiag/util/clock.h"

#include <stdarg.h>
#include <string.h>

#define NOTE_INTERVAL_NS (5 * SECOND)

enum {
    /* So many of the latest cases can be read and run again from the live view. */
    CASES_KEPT = 500
};

struct queued_case {
    struct scenario_file *file;
    struct selected_case selected;
    int64_t number;
};

static void free_queued(struct queued_case *queued)
{
    scenario_case_clear(&queued->selected.point);
    scenario_file_free(queued->file);
    free(queued);
}

static bool consume(void *context, const struct event *event)
{
    struct runner *runner = context;
    if (event->kind == EVENT_RUN_STARTED)
        runner->started = json_incref(event->data);
    for (size_t i = runner->first_new; event->kind == EVENT_CASE_ENDED && i < runner->cases.count;
         i++)
        if (runner->cases.items[i]->number == event->case_number)
            json_array_set(runner->results, i - runner->first_new, event->data);
    return runner->sink.consume(runner->sink.context, event);
}

struct event_sink runner_sink(struct runner *runner)
{
    return (struct event_sink){consume, runner};
}

void runner_add(struct runner *runner, const char *name, char *text)
{
    struct queued_case *queued = NEW(struct queued_case);
    struct error error;
    queued->file =
        scenario_file_parse(name, name, (struct bytes){text, strlen(text)}, NULL, &error);
    free(text);
    struct scenario_case point = {0};
    if (queued->file)
        scenario_case_init(&point, queued->file->scenarios, 0);
    if (!queued->file || !selection_take_case(&point, "explore", &queued->selected, &error)) {
        scenario_case_clear(&point);
        run_abort(runner->run, &error);
        free_queued(queued);
        return;
    }
    queued->number = run_add(runner->run, &queued->selected, NULL);
    ARRAY_PUSH(runner->cases, queued);
}

static void forget_old_cases(struct runner *runner)
{
    size_t old = runner->cases.count - SMALLER(runner->cases.count, CASES_KEPT);
    for (size_t i = 0; i < old; i++) {
        if (run_forget(runner->run, runner->cases.items[i]->number))
            free_queued(runner->cases.items[i]);
        else
            ARRAY_PUSH(runner->pinned, runner->cases.items[i]);
    }
    runner->cases.count -= old;
    for (size_t i = 0; i < runner->cases.count; i++)
        runner->cases.items[i] = runner->cases.items[old + i];
}

json_t *runner_run(struct runner *runner)
{
    json_t *results = runner->results = json_array();
    for (size_t i = runner->first_new; i < runner->cases.count; i++)
        json_array_append_new(results, json_null());
    runner->has_stopped = !run_drain(runner->run);
    runner->results = NULL;
    if (!runner->has_stopped)
        forget_old_cases(runner);
    runner->first_new = runner->cases.count;
    return results;
}

void runner_say(struct runner *runner, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    runner->next_note_ns = clock_now_ns() + NOTE_INTERVAL_NS;
    run_emit(runner->run, EVENT_NOTE, NO_CASE, json_pack("{so}", "text", json_text(text)));
}

bool runner_is_note_due(struct runner *runner)
{
    return clock_now_ns() >= runner->next_note_ns;
}

void runner_clear(struct runner *runner)
{
    ARRAY_EACH(queued, runner->cases)
        free_queued(*queued);
    ARRAY_EACH(queued, runner->pinned)
        free_queued(*queued);
    free(runner->cases.items);
    free(runner->pinned.items);
    json_decref(runner->started);
}
