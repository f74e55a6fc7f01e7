#include "lab.h"

#include "fabdiag/util/clock.h"

#include <stdarg.h>
#include <string.h>

#define NOTE_INTERVAL_NS (5 * SECOND)

enum {
    /* So many of the latest cases can be read and run again from the live view. */
    SPECIMENS_KEPT = 500
};

struct specimen {
    struct scenario_file *file;
    struct selected_case selected;
    int64_t number;
};

static void free_specimen(struct specimen *specimen)
{
    scenario_case_clear(&specimen->selected.point);
    scenario_file_free(specimen->file);
    free(specimen);
}

static bool consume(void *context, const struct event *event)
{
    struct lab *lab = context;
    if (event->kind == EVENT_RUN_STARTED)
        lab->started = json_incref(event->data);
    for (size_t i = lab->first_new; event->kind == EVENT_CASE_ENDED && i < lab->specimens.count;
         i++)
        if (lab->specimens.items[i]->number == event->case_number)
            json_array_set(lab->results, i - lab->first_new, event->data);
    return lab->sink.consume(lab->sink.context, event);
}

struct event_sink lab_sink(struct lab *lab)
{
    return (struct event_sink){consume, lab};
}

void lab_add(struct lab *lab, const char *name, char *text)
{
    struct specimen *specimen = NEW(struct specimen);
    struct error error;
    specimen->file =
        scenario_file_parse(name, name, (struct bytes){text, strlen(text)}, NULL, &error);
    free(text);
    struct scenario_case point = {0};
    if (specimen->file)
        scenario_case_init(&point, specimen->file->scenarios, 0);
    if (!specimen->file || !selection_take_case(&point, "explore", &specimen->selected, &error)) {
        scenario_case_clear(&point);
        run_abort(lab->run, &error);
        free_specimen(specimen);
        return;
    }
    specimen->number = run_add(lab->run, &specimen->selected, NULL);
    ARRAY_PUSH(lab->specimens, specimen);
}

static void forget_old_specimens(struct lab *lab)
{
    size_t old = lab->specimens.count - SMALLER(lab->specimens.count, SPECIMENS_KEPT);
    for (size_t i = 0; i < old; i++) {
        if (run_forget(lab->run, lab->specimens.items[i]->number))
            free_specimen(lab->specimens.items[i]);
        else
            ARRAY_PUSH(lab->pinned, lab->specimens.items[i]);
    }
    lab->specimens.count -= old;
    for (size_t i = 0; i < lab->specimens.count; i++)
        lab->specimens.items[i] = lab->specimens.items[old + i];
}

json_t *lab_run(struct lab *lab)
{
    json_t *results = lab->results = json_array();
    for (size_t i = lab->first_new; i < lab->specimens.count; i++)
        json_array_append_new(results, json_null());
    lab->has_stopped = !run_drain(lab->run);
    lab->results = NULL;
    if (!lab->has_stopped)
        forget_old_specimens(lab);
    lab->first_new = lab->specimens.count;
    return results;
}

void lab_say(struct lab *lab, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    lab->next_note_ns = clock_now_ns() + NOTE_INTERVAL_NS;
    run_emit(lab->run, EVENT_NOTE, NO_CASE, json_pack("{so}", "text", json_text(text)));
}

bool lab_is_note_due(struct lab *lab)
{
    return clock_now_ns() >= lab->next_note_ns;
}

void lab_clear(struct lab *lab)
{
    ARRAY_EACH(specimen, lab->specimens)
        free_specimen(*specimen);
    ARRAY_EACH(specimen, lab->pinned)
        free_specimen(*specimen);
    free(lab->specimens.items);
    free(lab->pinned.items);
    json_decref(lab->started);
}
