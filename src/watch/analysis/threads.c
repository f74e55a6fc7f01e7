#include "fabdiag/watch/analysis/threads.h"

/* OpenMP's threads spin while they wait for the one that is in MPI. */
static bool is_at_work(const struct thread_stack *thread)
{
    if (thread->activity != THREAD_COMPUTING || *stack_place_of(thread).call)
        return false;
    ARRAY_EACH(frame, thread->frames)
        if (frame->is_program || text_matches("lib*omp.*", frame->module) ||
            text_matches("libiomp*", frame->module))
            return frame->is_program;
    return false;
}

static const struct thread_stack *find_worker(const struct process_stacks *stacks)
{
    if (!stacks->threads.count || !*stack_place_of(stacks->threads.items).call)
        return NULL;
    ARRAY_EACH(thread, stacks->threads)
        if (is_at_work(thread))
            return thread;
    return NULL;
}

bool stacks_show_work_beside_call(const struct process_stacks *stacks)
{
    return find_worker(stacks) != NULL;
}

static bool has_function(const struct thread_stack *thread, const char *pattern)
{
    ARRAY_EACH(frame, thread->frames)
        if (text_matches(pattern, frame->function))
            return true;
    return false;
}

static void note_main_thread(struct watched_rank *rank, const struct thread_stack *thread)
{
    struct stack_place place = stack_place_of(thread);
    rank->threads.is_main_in_call = *place.call;
    if (*rank->place.call && !*place.call && place.activity == THREAD_SLEEPING &&
        !has_function(thread, "*pthread_*join*"))
        rank->threads.sleeping_main = place;
}

/* Of several threads in that call at different lines, any may be the one that was recorded. */
static void follow_call(struct watched_rank *rank, const struct process_stacks *stacks)
{
    bool has_found = false;
    ARRAY_EACH(thread, stacks->threads) {
        struct stack_place place = stack_place_of(thread);
        if (!text_equal(place.call, rank->mpi.call.name))
            continue;
        if (!has_found)
            rank->place = place;
        else if (!text_equal(place.source, rank->place.source))
            *rank->place.source = *rank->place.function = '\0';
        has_found = true;
    }
}

void rank_take_stacks(struct watched_rank *rank, const struct process_stacks *stacks)
{
    const struct thread_stack *first = stacks->threads.items;
    if (!stacks->threads.count)
        return;
    rank->place = stack_place_of(first);
    if (first->activity == THREAD_CRASHED || first->activity == THREAD_STOPPED)
        return;
    rank->threads.works_between_polls = rank->mpi.call.role == MPI_ROLE_POLL &&
                                        first->activity == THREAD_POLLING && !*rank->place.call &&
                                        first->frames.count && first->frames.items->is_program;
    if (rank->mpi.call.name && *rank->mpi.call.name)
        follow_call(rank, stacks);
    ARRAY_EACH(thread, stacks->threads)
        if (has_function(thread, "main") || has_function(thread, "_start"))
            note_main_thread(rank, thread);
    const struct thread_stack *worker = find_worker(stacks);
    if (worker)
        rank->place = stack_place_of(worker);
    rank->threads.is_beside_call = worker != NULL;
}

void job_prefer_main_threads(struct watched_job *job)
{
    bool has_main_in_call = false;
    ARRAY_EACH(rank, job->ranks)
        has_main_in_call |= rank->threads.is_main_in_call;
    ARRAY_EACH(rank, job->ranks) {
        if (!has_main_in_call || rank->threads.is_beside_call ||
            rank->threads.sleeping_main.activity != THREAD_SLEEPING)
            continue;
        rank->place = rank->threads.sleeping_main;
        rank->threads.is_beside_call = true;
    }
}
