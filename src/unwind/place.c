/* A stack in a few words. */
#include "calls.h"

#include <string.h>

/* Without a frame of the program's, as in a library's own thread, the innermost that has a name. */
static const struct stack_frame *find_caller(const struct thread_stack *thread, size_t first)
{
    const struct stack_frame *named = NULL;
    for (size_t i = first; i < thread->frames.count; i++) {
        const struct stack_frame *frame = &thread->frames.items[i];
        if (frame->is_program)
            return frame;
        if (!named && *frame->function)
            named = frame;
    }
    return named;
}

struct stack_place stack_place_of(const struct thread_stack *thread)
{
    struct stack_place place = {.activity = thread->activity};
    TEXT_SET(place.system_call, thread->system_call);
    TEXT_SET(place.system_file, thread->system_file);
    int call = calls_find(thread);
    if (call >= 0) {
        struct phrase name = calls_mpi_name(&thread->frames.items[call]);
        TEXT_SET(place.call, *name.text ? name.text : thread->frames.items[call].function);
    }
    const struct stack_frame *caller = find_caller(thread, call + 1);
    if (caller)
        TEXT_SET(place.function, caller->function);
    if (caller && caller->is_program && caller->line)
        TEXT_SET(place.source, phrase("%.140s:%d", basename(caller->file), caller->line).text);
    return place;
}

struct phrase stack_place_source(const struct stack_place *place)
{
    if (*place->source)
        return phrase("at %s", place->source);
    return phrase("%s%s", *place->function ? "in " : "", place->function);
}

static struct phrase describe_sleep(const struct stack_place *place, bool is_plural)
{
    const char *verb = is_plural ? "sleep" : "sleeps";
    if (!*place->system_call)
        return phrase("%s", verb);
    return phrase("%s in %s%s%s", verb, place->system_call, *place->system_file ? " on " : "",
                  place->system_file);
}

static struct phrase describe_activity(const struct stack_place *place, bool is_plural)
{
    struct phrase call = phrase("%s%s", *place->call ? " in " : "", place->call);
    const char *ending = is_plural ? "" : "s";
    switch (place->activity) {
    case THREAD_UNKNOWN:
        return phrase("run%s%s", ending, call.text);
    case THREAD_COMPUTING:
        return phrase("compute%s%s", ending, call.text);
    case THREAD_POLLING:
        return phrase(*place->call ? "wait%s%s" : "poll%s%s", ending, call.text);
    case THREAD_SLEEPING:
        return *place->call ? phrase("wait%s%s", ending, call.text)
                            : describe_sleep(place, is_plural);
    case THREAD_STOPPED:
        return phrase("%s stopped%s", is_plural ? "are" : "is", call.text);
    case THREAD_CRASHED:
        break;
    }
    return phrase("%s crashed%s", is_plural ? "have" : "has", call.text);
}

struct phrase stack_place_phrase(const struct stack_place *place, bool is_plural)
{
    struct phrase activity = describe_activity(place, is_plural);
    struct phrase source = stack_place_source(place);
    bool has_clause = *place->call || *place->system_call;
    return phrase("%s%s%s", activity.text,
                  !*source.text ? ""
                  : has_clause  ? ", "
                                : " ",
                  source.text);
}
