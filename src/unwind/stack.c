#include "fabdiag/unwind/stack.h"

#include <string.h>

const char *const thread_activity_names[] = {"unknown", "computing", "polling", "sleeping",
                                             "stopped", "crashed",   NULL};

struct stack_frame stack_frame_copy(const struct stack_frame *frame)
{
    return (struct stack_frame){text_copy(frame->function), text_copy(frame->file), frame->line,
                                text_copy(frame->module), frame->is_program};
}

void stack_frame_free(struct stack_frame *frame)
{
    free(frame->function);
    free(frame->file);
    free(frame->module);
}

struct thread_stack thread_stack_copy(const struct thread_stack *thread)
{
    struct thread_stack copy = {.activity = thread->activity,
                                .system_call = text_copy(thread->system_call),
                                .system_file = text_copy(thread->system_file)};
    ARRAY_EACH(frame, thread->frames)
        ARRAY_PUSH(copy.frames, stack_frame_copy(frame));
    return copy;
}

void thread_stack_drop_inner(struct thread_stack *thread, size_t count)
{
    if (!count)
        return;
    for (size_t i = 0; i < count; i++)
        stack_frame_free(&thread->frames.items[i]);
    thread->frames.count -= count;
    memmove(thread->frames.items, thread->frames.items + count,
            thread->frames.count * sizeof *thread->frames.items);
}

void thread_stack_free(struct thread_stack *thread)
{
    ARRAY_EACH(frame, thread->frames)
        stack_frame_free(frame);
    free(thread->frames.items);
    free(thread->system_call);
    free(thread->system_file);
    *thread = (struct thread_stack){0};
}

void process_stacks_free(struct process_stacks *stacks)
{
    ARRAY_EACH(thread, stacks->threads)
        thread_stack_free(thread);
    free(stacks->threads.items);
    free(stacks->problem);
    *stacks = (struct process_stacks){0};
}

static json_t *text_or_null(const char *text)
{
    return *text ? json_text(text) : json_null();
}

static json_t *frame_to_json(const struct stack_frame *frame)
{
    return json_pack("{sososo?sosb}", "function", text_or_null(frame->function), "file",
                     text_or_null(frame->file), "line",
                     frame->line ? json_integer(frame->line) : NULL, "module",
                     text_or_null(frame->module), "program", frame->is_program);
}

static struct stack_frame frame_from_json(const json_t *object)
{
    return (struct stack_frame){
        text_copy(json_get_text(object, "function")), text_copy(json_get_text(object, "file")),
        (int)json_get_integer(object, "line"), text_copy(json_get_text(object, "module")),
        json_get_flag(object, "program")};
}

json_t *thread_stack_to_json(const struct thread_stack *thread)
{
    json_t *frames = json_array();
    ARRAY_EACH(frame, thread->frames)
        json_array_append_new(frames, frame_to_json(frame));
    return json_pack("{sssososo}", "state", thread_activity_names[thread->activity], "system_call",
                     text_or_null(thread->system_call), "system_file",
                     text_or_null(thread->system_file), "frames", frames);
}

struct thread_stack thread_stack_from_json(const json_t *object)
{
    int activity = text_index(thread_activity_names, json_get_text(object, "state"));
    struct thread_stack thread = {.activity = activity < 0 ? THREAD_UNKNOWN : activity,
                                  .system_call = text_copy(json_get_text(object, "system_call")),
                                  .system_file = text_copy(json_get_text(object, "system_file"))};
    const json_t *frames = json_object_get(object, "frames");
    for (size_t i = 0; i < json_array_size(frames); i++)
        ARRAY_PUSH(thread.frames, frame_from_json(json_array_get(frames, i)));
    return thread;
}

json_t *process_stacks_to_json(const struct process_stacks *stacks)
{
    json_t *threads = json_array();
    ARRAY_EACH(thread, stacks->threads)
        json_array_append_new(threads, thread_stack_to_json(thread));
    return json_pack("{soso*}", "threads", threads, "problem",
                     stacks->problem ? json_text(stacks->problem) : NULL);
}

struct process_stacks process_stacks_from_json(const json_t *object)
{
    const char *problem = json_get_text(object, "problem");
    struct process_stacks stacks = {.problem = *problem ? text_copy(problem) : NULL};
    const json_t *threads = json_object_get(object, "threads");
    for (size_t i = 0; i < json_array_size(threads); i++)
        ARRAY_PUSH(stacks.threads, thread_stack_from_json(json_array_get(threads, i)));
    return stacks;
}

struct stack_place stack_place_from_json(const json_t *stacks)
{
    struct thread_stack thread =
        thread_stack_from_json(json_array_get(json_object_get(stacks, "threads"), 0));
    struct stack_place place = stack_place_of(&thread);
    thread_stack_free(&thread);
    return place;
}
