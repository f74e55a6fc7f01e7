#include "summary.h"

#include "calls.h"

enum {
    /* A thread in a call that wakes more often than this is looking for something. */
    MOST_WAKINGS_OF_A_SLEEPER = 2
};

/* The samples at one place. */
struct cluster {
    struct thread_stack stack;
    size_t count;
    size_t asleep;
};

static struct cluster gather(const struct thread_sample *samples, size_t count, size_t first,
                             char *const *keys)
{
    struct cluster cluster = {thread_stack_copy(&samples[first].stack), 0, 0};
    for (size_t i = 0; i < count; i++) {
        if (keys && !text_equal(keys[i], keys[first]))
            continue;
        thread_stack_keep_common(&cluster.stack, &samples[i].stack);
        cluster.count++;
        cluster.asleep += samples[i].stack.activity == THREAD_SLEEPING;
    }
    return cluster;
}

/* Those at the place where the thread mostly is, or else all. */
static struct cluster find_usual_place(const struct thread_sample *samples, size_t count)
{
    char **keys = allocate(count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = thread_stack_key(&samples[i].stack);
    size_t usual = count;
    for (size_t i = 0; i < count && usual == count; i++) {
        size_t alike = 0;
        for (size_t k = 0; k < count; k++)
            alike += text_equal(keys[i], keys[k]);
        usual = 2 * alike > count ? i : count;
    }
    struct cluster cluster =
        usual < count ? gather(samples, count, usual, keys) : gather(samples, count, 0, NULL);
    for (size_t i = 0; i < count; i++)
        free(keys[i]);
    free(keys);
    return cluster;
}

static enum thread_activity judge(const struct thread_sample *samples, size_t count,
                                  const struct cluster *cluster)
{
    size_t wakings = 0;
    size_t waiting = 0;
    for (size_t i = 0; i < count; i++) {
        const struct thread_sample *sample = &samples[i];
        wakings += sample->has_woken;
        waiting += sample->is_in_polling_call || sample->stack.activity == THREAD_SLEEPING ||
                   calls_find(&sample->stack) >= 0;
    }
    if (calls_find(&cluster->stack) >= 0)
        return cluster->asleep == count && wakings <= MOST_WAKINGS_OF_A_SLEEPER ? THREAD_SLEEPING
                                                                                : THREAD_POLLING;
    if (cluster->asleep == cluster->count)
        return THREAD_SLEEPING;
    if (2 * waiting > count)
        return THREAD_POLLING;
    return cluster->stack.frames.count ? THREAD_COMPUTING : THREAD_UNKNOWN;
}

struct thread_stack summary_make(const struct thread_sample *samples, size_t count)
{
    const struct thread_stack *last = &samples[count - 1].stack;
    if (last->activity == THREAD_STOPPED)
        return thread_stack_copy(last);
    struct cluster cluster = find_usual_place(samples, count);
    /* Stacks that were cut short at different frames have none in common. */
    if (!cluster.stack.frames.count && last->frames.count) {
        thread_stack_free(&cluster.stack);
        cluster.stack = thread_stack_copy(last);
    }
    cluster.stack.activity = judge(samples, count, &cluster);
    if (cluster.stack.activity != THREAD_SLEEPING)
        *cluster.stack.system_call = *cluster.stack.system_file = '\0';
    return cluster.stack;
}

void summary_mark_crash(struct thread_stack *thread)
{
    size_t at = 0;
    while (at < thread->frames.count && !calls_is_watcher(&thread->frames.items[at]))
        at++;
    while (at < thread->frames.count && calls_is_watcher(&thread->frames.items[at]))
        at++;
    /* The next is the code through which a handler returns. */
    thread_stack_drop_inner(thread, SMALLER(at + 1, thread->frames.count));
    thread->activity = THREAD_CRASHED;
    *thread->system_call = *thread->system_file = '\0';
}

void summary_hide_watcher(struct thread_stack *thread)
{
    struct phrase shown = {""};
    size_t kept = 0;
    ARRAY_EACH(frame, thread->frames) {
        struct phrase call = calls_mpi_name(frame);
        if (calls_is_watcher(frame) && (!*call.text || text_equal(call.text, shown.text))) {
            stack_frame_free(frame);
            continue;
        }
        if (calls_is_watcher(frame)) {
            *frame->file = '\0';
            frame->line = 0;
        }
        shown = *call.text ? call : shown;
        thread->frames.items[kept++] = *frame;
    }
    thread->frames.count = kept;
}

int summary_priority(const struct thread_stack *thread, bool is_main)
{
    int call = calls_find(thread);
    bool has_program = false;
    ARRAY_EACH(frame, thread->frames)
        has_program |= frame->is_program;
    if (call >= 0 && *calls_mpi_name(&thread->frames.items[call]).text)
        return 4 + is_main;
    return call >= 0 && has_program ? 2 + is_main : is_main;
}
