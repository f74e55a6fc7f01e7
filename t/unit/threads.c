/* What the stacks of a rank's threads change in the analysis. */
#include "fabdiag/watch/analysis/threads.h"
#include "made_up_job.h"

/* The program's function at that line of a.c, in a library's function unless that is NULL. */
static struct thread_stack thread(enum thread_activity activity, const char *function, int line,
                                  const char *inner, const char *module)
{
    struct thread_stack stack = {activity, text_copy(""), .system_file = text_copy("")};
    if (inner)
        ARRAY_PUSH(stack.frames, (struct stack_frame){text_copy(inner), text_copy(""),
                                                      .module = text_copy(module)});
    ARRAY_PUSH(stack.frames, (struct stack_frame){text_copy(function), text_copy("a.c"), line,
                                                  text_copy("app"), true});
    return stack;
}

static struct thread_stack in_mpi(const char *function, int line, const char *call)
{
    return thread(THREAD_POLLING, function, line, call, "libmpi.so");
}

static void give_stacks(struct watched_rank *rank, struct thread_stack first,
                        struct thread_stack second)
{
    struct process_stacks stacks = {0};
    ARRAY_PUSH(stacks.threads, first);
    if (second.frames.count)
        ARRAY_PUSH(stacks.threads, second);
    rank_take_stacks(rank, &stacks);
    process_stacks_free(&stacks);
}

static void enter(struct watched_rank *rank, const char *name, enum mpi_role role,
                  enum mpi_communicator communicator, int source)
{
    rank->mpi.visibility = MPI_CALLS_SEEN;
    rank->mpi.call =
        (struct mpi_call){name, role, 5000, communicator, -1, -1, source, 9, .root = -1};
    rank->idle_ms = 5000;
}

/* Each rank waits for the next. */
static struct watched_job ring_in(int count, const char *call, enum mpi_role role)
{
    struct watched_job job = job_of(count);
    for (int i = 0; i < count; i++) {
        enter(rank_of(&job, i), call, role, COMMUNICATOR_WORLD, (i + 1) % count);
        post(&job, OPERATION_RECV, i, (i + 1) % count, 9);
    }
    return job;
}

/* The summary, after the suspects in brackets; "" without one. It frees the job. */
static struct phrase verdict(struct watched_job *job)
{
    struct watch_findings findings =
        stall_analyse(job, (struct stall_terms){REASON_STALL, 5 * SECOND, .stall_ns = 5 * SECOND});
    struct phrase text = {""};
    ARRAY_EACH(number, findings.summary.subjects.all)
        text_append(text.text, sizeof text.text, "[%d] ", *number);
    if (findings.summary.message)
        text_append(text.text, sizeof text.text, "%s", findings.summary.message);
    watch_findings_free(&findings);
    watched_job_free(job);
    return text;
}

static struct phrase verdict_on_polls(enum thread_activity activity, const char *call)
{
    struct watched_job job = ring_in(2, "MPI_Test", MPI_ROLE_POLL);
    ARRAY_EACH(rank, job.ranks)
        give_stacks(rank, thread(activity, "main", 14, call, "libmpi.so"),
                    (struct thread_stack){0});
    return verdict(&job);
}

static void test_polls(void)
{
    tap_text(verdict_on_polls(THREAD_COMPUTING, NULL).text, "",
             "ranks that compute between frequent tests do not wait");
    tap_contains(verdict_on_polls(THREAD_POLLING, NULL).text,
                 "ranks 0-1 poll at a.c:14; but the job may be making progress",
                 "mixed samples leave it in doubt");
    tap_text(verdict_on_polls(THREAD_POLLING, "MPI_Test").text,
             "[0] [1] ranks 0-1 (n1) wait for each other in a cycle: 0 -> 1 -> 0; ranks 0-1 wait "
             "in MPI_Test, at a.c:14",
             "ranks that only test are in a cycle");
    struct watched_job job = ring_in(2, "MPI_Test", MPI_ROLE_POLL);
    ARRAY_EACH(rank, job.ranks) {
        rank->mpi.call.has_pauses = true;
        give_stacks(rank, in_mpi("main", 14, "MPI_Test"), (struct thread_stack){0});
    }
    tap_text(verdict(&job).text,
             "ranks 0-1 wait in MPI_Test, at a.c:14; but the job may be making progress that "
             "cannot be seen",
             "but not with pauses between the tests, wherever the samples have found them");
}

static struct phrase verdict_beside_listener(enum thread_activity activity, const char *inner,
                                             const char *module)
{
    struct watched_job job = ring_in(2, "MPI_Recv", MPI_ROLE_RECEIVE);
    ARRAY_EACH(rank, job.ranks)
        give_stacks(rank, in_mpi("listen", 15, "MPI_Recv"),
                    thread(activity, "main", 20, inner, module));
    return verdict(&job);
}

static void test_listeners(void)
{
    tap_text(verdict_beside_listener(THREAD_COMPUTING, "sqrt", "libm.so.6").text, "",
             "a rank with a thread that computes does not wait");
    tap_contains(verdict_beside_listener(THREAD_COMPUTING, "do_wait", "libgomp.so.1").text, "cycle",
                 "spinning in OpenMP is no work");
    tap_contains(verdict_beside_listener(THREAD_SLEEPING, "pthread_cond_wait", "libc.so.6").text,
                 "cycle", "main threads that all leave MPI to others hide no cycle");
    struct watched_job job = ring_in(4, "MPI_Recv", MPI_ROLE_RECEIVE);
    ARRAY_EACH(rank, job.ranks) {
        if (rank->number == 2)
            give_stacks(rank, in_mpi("listen", 15, "MPI_Recv"),
                        thread(THREAD_SLEEPING, "main", 33, "pthread_mutex_lock", "libc.so.6"));
        else
            give_stacks(rank, in_mpi("main", 34, "MPI_Barrier"), in_mpi("listen", 15, "MPI_Recv"));
    }
    tap_contains(verdict(&job).text,
                 "[2] rank 2 (n1) sleeps at a.c:33, while ranks 0-1,3 wait in MPI_Recv, at a.c:15",
                 "the odd main thread is named, and a call has the line of its own thread");
}

/* Rank 3 has left out a collective of ranks 1-3. */
static struct watched_job skipped_collective(void)
{
    struct watched_job job = job_of(4);
    ARRAY_EACH(rank, job.ranks) {
        bool is_in_it = rank->number == 1 || rank->number == 2;
        enter(rank, is_in_it ? "MPI_Allreduce" : "MPI_Barrier", MPI_ROLE_COLLECTIVE,
              is_in_it ? COMMUNICATOR_OTHER : COMMUNICATOR_WORLD, -1);
    }
    return job;
}

static void test_members(void)
{
    struct watched_job job = skipped_collective();
    tap_text(verdict(&job).text,
             "ranks 1-2 wait in MPI_Allreduce in a communicator other than the world, while ranks "
             "0,3 wait in MPI_Barrier; either a member of that communicator has left the call out, "
             "or it should not have been made",
             "nobody is accused while a communicator's members are unknown");
    job = skipped_collective();
    rank_of(&job, 2)->scheme.internal_bit = 1 << 20;
    post(&job, OPERATION_RECV, 2, 3, 1 << 20);
    tap_contains(verdict(&job).text,
                 "[3] rank 3 (n1) waits in MPI_Barrier, but belongs with ranks 1-2",
                 "a receive of the collective shows a member");
}

static void test_idle_pollers(int64_t idle_ms, bool is_remarked, const char *name)
{
    struct watched_job job = job_of(2);
    post(&job, OPERATION_RECV, 0, 1, 9);
    rank_of(&job, 1)->idle_ms = idle_ms;
    struct watch_findings findings =
        stall_analyse(&job, (struct stall_terms){REASON_SIGNAL, 0, .stall_ns = 5 * SECOND});
    bool has_remark = false;
    ARRAY_EACH(finding, findings.all)
        has_remark |= finding->kind == FINDING_QUIET;
    tap_number(has_remark, is_remarked, name);
    watch_findings_free(&findings);
    watched_job_free(&job);
}

int main(void)
{
    test_polls();
    test_listeners();
    test_members();
    test_idle_pollers(10, false, "a rank that makes progress is not said to wait elsewhere");
    test_idle_pollers(5000, true, "one that makes none is");
    return tap_done();
}
