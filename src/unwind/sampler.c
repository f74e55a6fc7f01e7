#include "sampler.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/proc.h"
#include "image.h"
#include "profiling.h"
#include "remote.h"
#include "summary.h"
#include "thread_status.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

#define ROUND_PAUSE_NS (15 * MILLISECOND)
#define SLEEP_CHECK_NS (100 * MICROSECOND)

enum {
    ROUNDS = 9,
    TRIES = 3, /* in a round, since a thread may wake or go to sleep while it is read */
    SLEEP_CHECKS = 10,
    EVENTFD_BYTES = 8,
};

struct sampled_thread {
    pid_t id;
    struct thread_sample samples[ROUNDS];
    size_t count;
    struct thread_status status; /* after the last sample */
    struct thread_transfers first_transfers;
    int64_t sleeps;        /* at the end of the round before */
    bool has_fragile_call; /* it was seen in one that a stop would disturb */
};

struct sampled_process {
    struct sampling_target target;
    struct image *image; /* NULL if only /proc can be read */
    struct python python;
    char *problem;
    ARRAY(struct sampled_thread) threads;
};

static struct sampled_process open_process(struct images *images, struct sampling_target target)
{
    struct sampled_process process = {target, .problem = remote_refusal(target.process)};
    struct error error;
    if (!process.problem && !(process.image = image_open(images, target.process, &error)))
        process.problem = text_copy(error.text);
    if (process.image)
        process.python = python_recognize(target.process,
                                          image_find_symbol(process.image, "python", "_PyRuntime"),
                                          image_find_symbol(process.image, "python", "Py_Version"));
    struct thread_ids ids = thread_status_list(target.process);
    ARRAY_EACH(id, ids.all)
        if (!target.crashed_thread || target.crashed_thread == *id)
            ARRAY_PUSH(process.threads,
                       (struct sampled_thread){
                           .id = *id,
                           .first_transfers = thread_status_transfers(target.process, *id),
                           .sleeps = thread_status_read(target.process, *id).sleeps});
    free(ids.all.items);
    return process;
}

static void note_failure(struct sampled_process *process, pid_t thread, int cause)
{
    int tracer = (int)proc_status(thread, "TracerPid");
    if (process->problem || cause == ESRCH)
        return;
    process->problem = tracer > 0 ? text_copy("a debugger is attached to it; detach that first")
                       : cause == ETIMEDOUT
                           ? text_copy("it stays in the kernel, or gets no CPU")
                           : text_format("it cannot be traced: %s", strerror(cause));
}

static bool unwind(const struct sampled_process *process, const struct snapshot *snapshot,
                   struct thread_stack *stack)
{
    ARRAY_EACH(frame, stack->frames)
        stack_frame_free(frame);
    stack->frames.count = 0;
    bool is_whole = image_unwind(process->image, snapshot, stack);
    python_splice(&snapshot->python_frames, stack);
    return is_whole;
}

static bool is_stopped(const struct thread_status *status)
{
    return status->state == 'T' || status->state == 't';
}

static bool has_not_moved(const struct thread_status *before, const struct thread_status *after)
{
    return before->is_still && after->is_still && before->state == after->state &&
           before->sleeps == after->sleeps;
}

/* More than one that polls an eventfd does, or that prints a few lines. A call counts only when it
 * returns, so a running thread whose calls have been large must also show that it is not in one. */
static bool may_move_data(pid_t process, const struct sampled_thread *thread, bool is_running)
{
    struct thread_transfers first = thread->first_transfers;
    struct thread_transfers now = thread_status_transfers(process, thread->id);
    int64_t bytes = now.bytes - first.bytes;
    if (bytes > PIPE_BUF && bytes > EVENTFD_BYTES * (now.calls - first.calls))
        return true;
    return is_running && now.bytes > PIPE_BUF * now.calls && now.user_ticks == first.user_ticks;
}

/* A stop acts on a system call as a signal does: a write returns a part, and epoll_wait fails.
 * Linux does not show which call a running thread is in, so this goes by what it has been doing. */
static bool may_stop(pid_t process, const struct sampled_thread *thread)
{
    struct thread_status now = thread_status_read(process, thread->id);
    if (now.state == 'T')
        return true;
    if (thread->has_fragile_call || may_move_data(process, thread, now.state == 'R'))
        return false;
    return now.state == 'R' ? now.sleeps == thread->sleeps
                            : now.state == 'S' && system_call_survives_stop(now.call.number);
}

/* It is left alone, unless its frames need more registers than /proc shows. False if it has moved.
 */
static bool read_still_frames(struct sampled_process *process, const struct sampled_thread *thread,
                              const struct thread_status *status, struct snapshot *snapshot,
                              struct thread_sample *sample)
{
    snapshot_take_in_place(snapshot, status->pc, status->sp);
    struct thread_status after = thread_status_read(snapshot->process, thread->id);
    if (!has_not_moved(status, &after) && (!after.is_still || after.sp != status->sp))
        return false;
    if (unwind(process, snapshot, &sample->stack))
        return true;
    if (!may_stop(snapshot->process, thread)) {
        if (image_find_frame_pointer(process->image, snapshot))
            unwind(process, snapshot, &sample->stack);
        return true;
    }
    int cause = snapshot_take_with_stop(snapshot);
    if (cause)
        return cause != ESRCH;
    if (snapshot->registers.sp != status->sp)
        return false;
    unwind(process, snapshot, &sample->stack);
    return true;
}

static void await_sleep(pid_t process, pid_t thread)
{
    for (int i = 0; i < SLEEP_CHECKS && thread_status_read(process, thread).state == 'R'; i++)
        clock_sleep(SLEEP_CHECK_NS);
}

static bool stop_for_snapshot(struct sampled_process *process, struct snapshot *snapshot)
{
    int cause = snapshot_take_with_stop(snapshot);
    if (cause)
        note_failure(process, snapshot->thread, cause);
    return !cause;
}

static bool stop_if_harmless(struct sampled_process *process, const struct sampled_thread *thread,
                             struct snapshot *snapshot)
{
    if (!may_stop(snapshot->process, thread)) {
        await_sleep(snapshot->process, thread->id);
        return false;
    }
    return stop_for_snapshot(process, snapshot);
}

static bool read_running_frames(struct sampled_process *process,
                                const struct sampled_thread *thread, struct snapshot *snapshot,
                                struct thread_sample *sample)
{
    enum profiling_result result = profiling_take_snapshot(snapshot);
    if (result == PROFILING_MISSED ||
        (result == PROFILING_REFUSED && !stop_if_harmless(process, thread, snapshot)))
        return false;
    unwind(process, snapshot, &sample->stack);
    sample->is_in_polling_call =
        system_call_polls(snapshot->registers.system_call) ||
        (sample->stack.frames.count &&
         system_call_wrapper_polls(sample->stack.frames.items[0].function));
    return true;
}

/* It waits in the watcher's signal handler, where a stop harms nothing. */
static bool read_crashed_frames(struct sampled_process *process, struct snapshot *snapshot,
                                struct thread_sample *sample)
{
    if (!stop_for_snapshot(process, snapshot))
        return false;
    unwind(process, snapshot, &sample->stack);
    return true;
}

static bool read_frames(struct sampled_process *process, const struct sampled_thread *thread,
                        const struct thread_status *status, struct snapshot *snapshot,
                        struct thread_sample *sample)
{
    if (process->target.crashed_thread)
        return read_crashed_frames(process, snapshot, sample);
    return status->is_still ? read_still_frames(process, thread, status, snapshot, sample)
                            : read_running_frames(process, thread, snapshot, sample);
}

static struct thread_stack describe_status(pid_t process, const struct thread_status *status)
{
    bool is_asleep = status->state != 'R' && !is_stopped(status);
    struct system_call call = is_asleep ? status->call : (struct system_call){.number = -1};
    return (struct thread_stack){.activity = is_asleep            ? THREAD_SLEEPING
                                             : is_stopped(status) ? THREAD_STOPPED
                                                                  : THREAD_COMPUTING,
                                 .system_call = text_copy(system_call_name(call.number).text),
                                 .system_file = text_copy(system_call_file(process, &call).text)};
}

static bool take_sample(struct sampled_process *process, struct sampled_thread *thread,
                        const struct thread_status *status, struct snapshot *snapshot)
{
    pid_t id = process->target.process;
    struct thread_sample sample = {describe_status(id, status), .has_woken = thread->count > 0};
    snapshot->process = id;
    snapshot->thread = thread->id;
    snapshot->python = &process->python;
    if (process->image && !read_frames(process, thread, status, snapshot, &sample)) {
        thread_stack_free(&sample.stack);
        return false;
    }
    thread->samples[thread->count++] = sample;
    /* Read again, since a stop counts as a sleep. */
    thread->status = thread_status_read(id, thread->id);
    thread->status.is_still &= status->is_still && thread->status.sp == status->sp;
    return true;
}

/* False if another try may do better. */
static bool try_sample(struct sampled_process *process, struct sampled_thread *thread,
                       struct snapshot *snapshot)
{
    struct thread_status status = thread_status_read(process->target.process, thread->id);
    if (status.state == 'X' || status.state == 'Z')
        return true;
    if (thread->count && has_not_moved(&thread->status, &status)) {
        struct thread_sample *last = &thread->samples[thread->count++ - 1];
        last[1] = (struct thread_sample){.stack = thread_stack_copy(&last->stack)};
        return true;
    }
    thread->has_fragile_call |= status.state == 'S' && status.call.number >= 0 &&
                                !system_call_survives_stop(status.call.number);
    bool has_just_woken = process->image && !process->target.crashed_thread && !status.is_still &&
                          status.state == 'S';
    return !has_just_woken && take_sample(process, thread, &status, snapshot);
}

static void sample_thread(struct sampled_process *process, struct sampled_thread *thread,
                          struct snapshot *snapshot)
{
    /* After a failure, each try could take a second. */
    for (int i = 0; i < TRIES; i++)
        if (try_sample(process, thread, snapshot) || process->problem)
            break;
    thread->sleeps = thread_status_read(process->target.process, thread->id).sleeps;
}

/* One that no round could read is still reported, unless it has gone. */
static void add_sample_without_frames(struct sampled_process *process,
                                      struct sampled_thread *thread)
{
    struct thread_status status = thread_status_read(process->target.process, thread->id);
    if (status.state == 'X' || status.state == 'Z')
        return;
    thread->samples[thread->count++].stack = describe_status(process->target.process, &status);
    if (!process->problem)
        process->problem =
            text_copy("it is busy in system calls, which a stop could cut short, or gets no CPU");
}

static struct process_stacks summarize(struct sampled_process *process)
{
    struct process_stacks stacks = {0};
    int highest = -1;
    ARRAY_EACH(thread, process->threads) {
        if (!thread->count)
            add_sample_without_frames(process, thread);
        if (!thread->count)
            continue;
        struct thread_stack stack = summary_make(thread->samples, thread->count);
        if (process->target.crashed_thread)
            summary_mark_crash(&stack);
        summary_hide_watcher(&stack);
        int priority = summary_priority(&stack, thread->id == process->target.process);
        ARRAY_PUSH(stacks.threads, stack);
        if (priority > highest) {
            stacks.threads.items[stacks.threads.count - 1] = stacks.threads.items[0];
            stacks.threads.items[0] = stack;
            highest = priority;
        }
        for (size_t i = 0; i < thread->count; i++)
            thread_stack_free(&thread->samples[i].stack);
    }
    if (stacks.threads.count && !stacks.threads.items[0].frames.count)
        stacks.problem = process->problem;
    else
        free(process->problem);
    free(process->threads.items);
    return stacks;
}

void sampler_run(const struct sampling_target *targets, size_t count,
                 struct process_stacks *results)
{
    struct images *images = images_create();
    struct snapshot *snapshot = NEW(struct snapshot);
    struct sampled_process *processes = allocate(count, sizeof *processes);
    for (size_t i = 0; i < count; i++)
        processes[i] = open_process(images, targets[i]);
    /* A thread that has crashed stays where it is, and its job waits. */
    int rounds = targets->crashed_thread ? 1 : ROUNDS;
    for (int round = 0; round < rounds; round++) {
        /* Uneven, so that the samples do not keep step with a loop. The first pause shows
         * which threads must not be stopped. */
        clock_sleep(ROUND_PAUSE_NS + round * round * 97 * MICROSECOND);
        for (size_t i = 0; i < count; i++)
            ARRAY_EACH(thread, processes[i].threads)
                sample_thread(&processes[i], thread, snapshot);
    }
    for (size_t i = 0; i < count; i++)
        results[i] = summarize(&processes[i]);
    free(processes);
    python_frames_free(&snapshot->python_frames);
    free(snapshot);
    images_free(images);
}
