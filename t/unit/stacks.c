/* Samples become one stack, stacks become sentences, and merges merge. */
#include "../../src/unwind/remote.h"
#include "../../src/unwind/summary.h"
#include "fabdiag/stacks/merge.h"
#include "tap.h"

/* From words, innermost first: "name:line" for the program's frames, and "name" for a library's. */
static struct thread_stack make_stack(enum thread_activity activity, const char *words)
{
    struct thread_stack thread = {
        activity, text_copy(activity == THREAD_SLEEPING ? "poll" : ""), text_copy(""), {0}};
    struct phrase copy = phrase("%s", words);
    for (char *rest = copy.text, *word; (word = strsep(&rest, " "));) {
        const char *name = strsep(&word, ":");
        ARRAY_PUSH(thread.frames,
                   (struct stack_frame){text_copy(name), text_copy(word ? "/src/solver.c" : ""),
                                        word ? (int)strtol(word, NULL, 10) : 0,
                                        text_copy(word ? "app" : "lib.so"), word != NULL});
    }
    return thread;
}

/* A sample that starts with '~' is asleep, and has not woken since the one before. */
static void check_summary(const char *const *stacks, enum thread_activity activity,
                          const char *sentence)
{
    struct thread_sample samples[8] = {0};
    size_t count = 0;
    for (; stacks[count]; count++) {
        bool sleeps = *stacks[count] == '~';
        samples[count] = (struct thread_sample){
            make_stack(sleeps ? THREAD_SLEEPING : THREAD_COMPUTING, stacks[count] + sleeps),
            .has_woken = !sleeps};
    }
    struct thread_stack summary = summary_make(samples, count);
    struct stack_place place = stack_place_of(&summary);
    tap_text(phrase("%s: %.200s", thread_activity_names[place.activity],
                    stack_place_phrase(&place, false).text)
                 .text,
             phrase("%s: %s", thread_activity_names[activity], sentence).text, sentence);
    thread_stack_free(&summary);
    while (count--)
        thread_stack_free(&samples[count].stack);
}

#define SAMPLES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void test_summaries(void)
{
    check_summary(SAMPLES("a MPI_Barrier main:88", "b c MPI_Barrier main:88"), THREAD_POLLING,
                  "waits in MPI_Barrier, at solver.c:88");
    check_summary(SAMPLES("~a MPI_Recv main:5", "~a MPI_Recv main:5"), THREAD_SLEEPING,
                  "waits in MPI_Recv, at solver.c:5");
    check_summary(SAMPLES("MPI_Test main:7", "main:6", "a MPI_Test main:7"), THREAD_POLLING,
                  "waits in MPI_Test, at solver.c:7");
    check_summary(SAMPLES("MPI_Test main:7", "MPI_Iprobe main:8", "main:6"), THREAD_POLLING,
                  "polls at solver.c:6");
    check_summary(SAMPLES("sin step:21 main:9", "step:20 main:9", "MPI_Send step:30 main:9"),
                  THREAD_COMPUTING, "computes at solver.c:20");
    check_summary(SAMPLES("PMPI_Allreduce pmpi_allreduce_ mpi_allreduce_f08ts_ mpi_setup:3"),
                  THREAD_POLLING, "waits in MPI_Allreduce, at solver.c:3");
    check_summary(SAMPLES("a fi_cq_read drain:4 main:9"), THREAD_POLLING,
                  "waits in fi_cq_read, at solver.c:4");
    check_summary(SAMPLES("~a main:0"), THREAD_SLEEPING, "sleeps in poll, in main");
}

static void add_rank(struct stack_merge *merge, int rank, const char *words)
{
    struct process_stacks stacks = {0};
    ARRAY_PUSH(stacks.threads, make_stack(THREAD_POLLING, words));
    json_t *json = process_stacks_to_json(&stacks);
    stack_merge_add(merge, rank, phrase("n%d", rank / 4 + 1).text, 100 + rank, json);
    json_decref(json);
    process_stacks_free(&stacks);
}

static void test_merging(void)
{
    struct stack_merge whole = {0};
    for (int node = 63; node >= 0; node--) {
        struct stack_merge part = {0};
        for (int rank = 4 * node; rank < 4 * node + 4; rank++)
            add_rank(&part, rank,
                     rank == 2  ? "progress MPI_Allreduce main:93"
                     : rank % 2 ? "epoll progress MPI_Barrier main:88"
                                : "lock progress MPI_Barrier main:88");
        json_t *parts = stack_merge_pack(&part);
        for (size_t i = 0; i < json_array_size(parts); i++)
            stack_merge_add_part(&whole, json_array_get(parts, i));
        json_decref(parts);
        stack_merge_free(&part);
    }
    stack_merge_finish(&whole);
    json_t *findings = stack_merge_findings(&whole);
    tap_number(json_array_size(findings), 2, "256 ranks are at two places");
    tap_text(json_get_text(json_array_get(findings, 0), "message"),
             "ranks 0-1,3-255 wait in MPI_Barrier, at solver.c:88", "the common one");
    tap_text(json_get_text(json_array_get(findings, 1), "message"),
             "rank 2 (n1) waits in MPI_Allreduce, at solver.c:93", "the odd one");
    tap_text(whole.leading.all.items[1].thread.frames.items[0].function, "progress",
             "a group keeps the frames that all its ranks have");
    json_decref(findings);
    stack_merge_free(&whole);
}

static void check_refusal(int scope, bool is_own, const char *part)
{
    char *text = remote_explain_refusal(scope, is_own);
    tap_contains(text, part, part);
    free(text);
}

int main(void)
{
    test_summaries();
    test_merging();
    check_refusal(1, true, "is 1; start the job under 'fabdiag watch', or ask");
    check_refusal(2, true, "is 2; ask an administrator to run 'sysctl kernel.yama.ptrace_scope=0'");
    check_refusal(3, true, "restart the node");
    check_refusal(1, false, "another user's");
    return tap_done();
}
