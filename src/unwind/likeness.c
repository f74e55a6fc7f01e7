/* When two stacks count as the same, and what they then have in common. */
#include "calls.h"

#include <string.h>

/* Within a call or a library, one moment differs from the next. So only the frames from the call,
 * or else from the program's innermost function, tell where a thread is. */
static size_t first_telling_frame(const struct thread_stack *thread)
{
    int call = calls_find(thread);
    if (call >= 0)
        return (size_t)call;
    ARRAY_EACH(frame, thread->frames)
        if (frame->is_program)
            return (size_t)(frame - thread->frames.items);
    return 0;
}

char *thread_stack_key(const struct thread_stack *thread)
{
    char *key = NULL;
    size_t size = 0;
    FILE *stream = memory_stream(&key, &size);
    size_t first = first_telling_frame(thread);
    bool is_in_call = calls_find(thread) >= 0;
    bool is_running = thread->activity == THREAD_COMPUTING || thread->activity == THREAD_POLLING;
    if (!is_in_call)
        fprintf(stream, "%s\n", thread->system_call);
    for (size_t i = first; i < thread->frames.count; i++) {
        const struct stack_frame *frame = &thread->frames.items[i];
        if (i == first && (is_in_call || is_running))
            fprintf(stream, "%s\n", frame->function);
        else
            fprintf(stream, "%s\t%s\t%s\t%d\n", frame->function, frame->module,
                    basename(frame->file), frame->line);
    }
    fclose(stream);
    return key;
}

static bool is_same_function(const struct stack_frame *one, const struct stack_frame *other)
{
    return text_equal(one->function, other->function) && text_equal(one->module, other->module);
}

void thread_stack_keep_common(struct thread_stack *thread, const struct thread_stack *other)
{
    size_t own = thread->frames.count;
    for (size_t theirs = other->frames.count; own && theirs;) {
        struct stack_frame *frame = &thread->frames.items[own - 1];
        const struct stack_frame *counterpart = &other->frames.items[--theirs];
        if (!is_same_function(frame, counterpart))
            break;
        own--;
        if (frame->line == counterpart->line)
            continue;
        if (counterpart->line < frame->line) {
            stack_frame_free(frame);
            *frame = stack_frame_copy(counterpart);
        }
        break;
    }
    thread_stack_drop_inner(thread, own);
    if (!text_equal(thread->system_call, other->system_call))
        *thread->system_call = '\0';
    if (!text_equal(thread->system_file, other->system_file))
        *thread->system_file = '\0';
}
