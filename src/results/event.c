#include "fabdiag/results/event.h"

#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <math.h>

const char *const event_names[] = {
    [EVENT_RUN_STARTED] = "run_started",
    [EVENT_CASES_PLANNED] = "cases_planned",
    [EVENT_CASE_STARTED] = "case_started",
    [EVENT_CASE_STOPPED] = "case_stopped",
    [EVENT_CASE_ENDED] = "case_ended",
    [EVENT_HOLD] = "hold",
    [EVENT_NOTE] = "note",
    [EVENT_LINKS] = "links",
    [EVENT_SAMPLE] = "sample",
    [EVENT_RUN_ENDED] = "run_ended",
    [EVENT_KIND_COUNT] = NULL,
};

char *event_encode(const struct event *event)
{
    json_t *object = json_pack("{sssf}", "event", event_names[event->kind], "t",
                               round(event->seconds * 1000) / 1000);
    if (event->case_number != NO_CASE)
        json_set_integer(object, "case", event->case_number);
    json_object_set(object, "data", event->data);
    char *text = allocated(json_dumps(object, JSON_COMPACT | JSON_REAL_PRECISION(9)));
    json_decref(object);
    return text;
}

bool event_decode(const json_t *object, struct event *event)
{
    int kind = text_index(event_names, json_get_text(object, "event"));
    *event = (struct event){
        kind < 0 ? EVENT_KIND_COUNT : (enum event_kind)kind, json_object_get(object, "data"),
        json_object_get(object, "case") ? json_get_integer(object, "case") : NO_CASE,
        json_get_real(object, "t")};
    return *json_get_text(object, "event") && json_is_object(event->data) && event->seconds >= 0 &&
           event->seconds < EVENT_LATEST_SECONDS;
}
