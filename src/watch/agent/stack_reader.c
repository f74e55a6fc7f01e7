#include "stack_reader.h"

#include "fabdiag/protocol/sample.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/watch/analysis/threads.h"

#include <string.h>

#define VIEW_REFRESH_NS (2 * SECOND)
#define VIEW_LIMIT_NS (30 * SECOND)
/* A process that outlives its fatal signal by more than this has recovered from it. */
#define LONGEST_DEATH_NS (30 * SECOND)

struct targets {
    ARRAY(struct sampling_target) all;
};

/* Takes over the targets. NULL if there are none. */
static struct sampling *start(struct targets targets, int64_t limit_ns)
{
    struct sampling *sampling =
        targets.all.count ? sampling_start(targets.all.items, targets.all.count, limit_ns) : NULL;
    free(targets.all.items);
    return sampling;
}

static void finish(struct sampling **sampling)
{
    sampling_free(*sampling);
    *sampling = NULL;
}

static struct kept_stacks *kept_for(struct stack_reader *reader,
                                    const struct watched_processes *processes,
                                    const struct process *process)
{
    while (reader->kept.count < processes->all.count)
        ARRAY_PUSH(reader->kept, (struct kept_stacks){.progress = -1});
    return &reader->kept.items[process - processes->all.items];
}

/* Returns whether the sampling has that process. */
static bool keep(struct kept_stacks *kept, const struct sampling *sampling,
                 const struct process *process)
{
    json_t *stacks =
        process_has_gone(process->status) ? NULL : sampling_result(sampling, process->id);
    if (!stacks)
        return false;
    json_decref(kept->stacks);
    kept->stacks = json_incref(stacks);
    kept->read_ns = clock_now_ns();
    return true;
}

void stack_reader_start(struct stack_reader *reader, const struct watched_processes *processes,
                        pid_t program, int64_t limit_ns)
{
    struct targets targets = {0};
    struct error none;
    stack_reader_cancel(reader);
    finish(&reader->for_view); /* a thread can have only one tracer */
    ARRAY_EACH(process, processes->all) {
        json_t *state = process_state(process, false);
        kept_for(reader, processes, process)->progress_at_start =
            json_get_integer(state, "progress");
        json_decref(state);
        if (!process_has_gone(process->status))
            ARRAY_PUSH(targets.all, (struct sampling_target){.process = process->id});
    }
    if (!processes->all.count)
        finder_search(phrase("%d", (int)program).text, NULL, &reader->pageless, &none);
    ARRAY_EACH(process, reader->pageless.all)
        ARRAY_PUSH(targets.all, (struct sampling_target){.process = process->id});
    reader->for_report = start(targets, limit_ns);
}

bool stack_reader_is_ready(struct stack_reader *reader)
{
    return !reader->for_report || sampling_is_done(reader->for_report);
}

void stack_reader_cancel(struct stack_reader *reader)
{
    finish(&reader->for_report);
    reader->pageless.all.count = 0;
}

static bool has_crashed(const struct kept_stacks *kept, const struct process *process)
{
    return kept->crash && process->status == PROCESS_DIED &&
           process->gone_ns - kept->crashed_ns < LONGEST_DEATH_NS;
}

/* A process that was in an MPI call, and has had none return, is still there. But a thread that
 * computed beside that call may have stopped. */
static bool still_holds(const struct kept_stacks *kept, const json_t *state)
{
    if (kept->progress != json_get_integer(state, "progress") ||
        !text_starts_with(stack_place_from_json(kept->stacks).call, "MPI_"))
        return false;
    struct process_stacks stacks = process_stacks_from_json(kept->stacks);
    bool shows_work = stacks_show_work_beside_call(&stacks);
    process_stacks_free(&stacks);
    return !shows_work;
}

static json_t *state_of(const json_t *answer, const struct watched_processes *processes,
                        const struct process *process)
{
    return json_array_get(json_object_get(answer, "states"),
                          (size_t)(process - processes->all.items));
}

void stack_reader_add_kept(struct stack_reader *reader, const struct watched_processes *processes,
                           json_t *answer)
{
    ARRAY_EACH(process, processes->all) {
        const struct kept_stacks *kept = kept_for(reader, processes, process);
        json_t *state = state_of(answer, processes, process);
        bool is_in_full = json_object_get(state, "outstanding") != NULL;
        if (has_crashed(kept, process))
            json_object_set(state, "stacks", kept->crash);
        else if (is_in_full && !process_has_gone(process->status) && still_holds(kept, state))
            json_object_set(state, "stacks", kept->stacks);
    }
}

void stack_reader_add_fresh(struct stack_reader *reader, const struct watched_processes *processes,
                            json_t *answer)
{
    if (!reader->for_report)
        return;
    ARRAY_EACH(process, processes->all) {
        struct kept_stacks *kept = kept_for(reader, processes, process);
        json_t *state = state_of(answer, processes, process);
        if (!keep(kept, reader->for_report, process))
            continue;
        kept->progress = kept->progress_at_start;
        json_object_set(state, "stacks", kept->stacks);
    }
    ARRAY_EACH(process, reader->pageless.all)
        json_array_append_new(json_child_array(answer, "pageless"),
                              json_pack("{sisisOsO}", "rank", LARGER(process->identity.rank, 0),
                                        "pid", (int)process->id, "host",
                                        json_object_get(answer, "host"), "stacks",
                                        sampling_result(reader->for_report, process->id)));
}

/* A sentence, and then a line for each frame. */
static json_t *describe_for_view(const json_t *stacks, int64_t age_ns)
{
    enum {
        MOST_FRAMES = 24
    };
    struct process_stacks process = process_stacks_from_json(stacks);
    const struct thread_stack *thread = process.threads.items;
    json_t *lines = json_array();
    if (thread) {
        struct stack_place place = stack_place_of(thread);
        struct phrase age = phrase(" (read %s ago)", text_duration(age_ns / SECOND * SECOND).text);
        json_array_append_new(
            lines, json_text(phrase("%.280s%.30s", stack_place_phrase(&place, false).text,
                                    age_ns > 2 * VIEW_REFRESH_NS ? age.text : "")
                                 .text));
    }
    for (size_t i = 0; thread && i < SMALLER(thread->frames.count, MOST_FRAMES); i++) {
        const struct stack_frame *frame = &thread->frames.items[i];
        struct phrase source = phrase("%.100s:%d", basename(frame->file), frame->line);
        json_array_append_new(
            lines, json_text(phrase("%.200s (%.110s)", *frame->function ? frame->function : "?",
                                    frame->line ? source.text : frame->module)
                                 .text));
    }
    if (process.problem)
        json_array_append_new(lines, json_text(process.problem));
    process_stacks_free(&process);
    return lines;
}

static bool is_in_focus(const json_t *row, const json_t *focus)
{
    for (size_t i = 0; i < json_array_size(focus); i++)
        if (rank_key_compare(row_key(row), rank_key_from_json(json_array_get(focus, i))) == 0)
            return true;
    return false;
}

static const struct process *process_of_row(const struct watched_processes *processes,
                                            const json_t *row)
{
    ARRAY_EACH(process, processes->all) {
        const json_t *rank = json_object_get(processes->ranks, process_key(process).text);
        if (rank && json_integer_value(rank) == row_key(row).rank)
            return process;
    }
    return NULL;
}

void stack_reader_add_to_sample(struct stack_reader *reader,
                                const struct watched_processes *processes, const json_t *focus,
                                json_t *sample)
{
    struct targets targets = {0};
    const json_t *rows = json_object_get(sample, "ranks");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        bool is_wanted = is_in_focus(row, focus);
        const struct process *process =
            is_wanted || row_state(row) != STATE_RUNNING ? process_of_row(processes, row) : NULL;
        if (!process)
            continue;
        struct kept_stacks *kept = kept_for(reader, processes, process);
        json_t *details = json_array_get(row, ROW_DETAILS);
        int64_t age_ns = clock_now_ns() - kept->read_ns;
        bool is_alive = !process_has_gone(process->status);
        if (has_crashed(kept, process))
            json_object_set_new(details, "stack", describe_for_view(kept->crash, 0));
        else if (is_alive && (is_wanted || (kept->stacks && row_state(row) == STATE_STALLED)))
            json_object_set_new(details, "stack", describe_for_view(kept->stacks, age_ns));
        if (is_wanted && is_alive && age_ns >= VIEW_REFRESH_NS && !reader->for_view &&
            !reader->for_report)
            ARRAY_PUSH(targets.all, (struct sampling_target){.process = process->id});
    }
    if (targets.all.count)
        reader->for_view = start(targets, VIEW_LIMIT_NS);
}

void stack_reader_watch(struct stack_reader *reader, struct poller *poller)
{
    struct sampling *all[] = {reader->for_report, reader->for_crash, reader->for_view};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i])
            sampling_watch(all[i], poller);
}

static void take_crashes(struct stack_reader *reader, const struct watched_processes *processes)
{
    ARRAY_EACH(process, processes->all) {
        struct kept_stacks *kept = kept_for(reader, processes, process);
        json_t *stacks = sampling_result(reader->for_crash, process->id);
        if (!stacks || !process->watched->crashed_thread || kept->crash)
            continue;
        kept->crash = json_incref(stacks);
        kept->crashed_ns = clock_now_ns();
        process->watched->is_crash_read = true;
    }
    finish(&reader->for_crash);
}

static void look_for_crashes(struct stack_reader *reader, const struct watched_processes *processes)
{
    struct targets targets = {0};
    ARRAY_EACH(process, processes->all)
        if (process->watched->crashed_thread && !process->watched->is_crash_read &&
            !process_has_gone(process->status) && !kept_for(reader, processes, process)->crash)
            ARRAY_PUSH(targets.all,
                       (struct sampling_target){process->id, process->watched->crashed_thread});
    if (targets.all.count)
        finish(&reader->for_view);
    reader->for_crash = start(targets, WATCH_CRASH_MS * MILLISECOND);
}

void stack_reader_advance(struct stack_reader *reader, const struct watched_processes *processes)
{
    if (reader->for_crash && sampling_is_done(reader->for_crash))
        take_crashes(reader, processes);
    if (!reader->for_crash)
        look_for_crashes(reader, processes);
    if (!reader->for_view || !sampling_is_done(reader->for_view))
        return;
    ARRAY_EACH(process, processes->all)
        if (keep(kept_for(reader, processes, process), reader->for_view, process))
            kept_for(reader, processes, process)->progress = -1;
    finish(&reader->for_view);
}

void stack_reader_clear(struct stack_reader *reader)
{
    finish(&reader->for_report);
    finish(&reader->for_crash);
    finish(&reader->for_view);
    ARRAY_EACH(kept, reader->kept) {
        json_decref(kept->stacks);
        json_decref(kept->crash);
    }
    free(reader->kept.items);
    free(reader->pageless.all.items);
}
