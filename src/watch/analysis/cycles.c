/* Ranks that wait for each other. */
#include "statements.h"

enum {
    MOST_NAMED = 12,
    /* With fewer, there is time for work between two of them. */
    FEWEST_CALLS_TO_SPIN = 2000,
};

enum mark {
    UNVISITED,
    ON_PATH,
    FINISHED,
};

struct step {
    const struct watched_rank *rank;
    size_t next_operation;
};

struct search {
    const struct watched_job *job;
    enum mark *marks;
    ARRAY(struct step) path;
};

/* The cycle is the path's end, from `first` on. A rank is reported in one cycle at most. */
static void add_cycle(struct search *search, const struct watched_rank *first,
                      struct statements *statements)
{
    size_t start = search->path.count - 1;
    while (search->path.items[start].rank != first)
        start--;
    size_t length = search->path.count - start;
    struct phrase words =
        phrase(length > 1 ? "wait for each other in a cycle: " : "waits for itself: ");
    for (size_t i = 0; i < SMALLER(length, MOST_NAMED); i++)
        text_append(words.text, sizeof words.text, "%d -> ",
                    search->path.items[start + i].rank->number);
    text_append(words.text, sizeof words.text, "%s%d", length > MOST_NAMED ? "... -> " : "",
                first->number);
    bool all_spin = true;
    for (size_t i = start; i < search->path.count; i++) {
        const struct watched_rank *rank = search->path.items[i].rank;
        all_spin &= rank->call_may_block || rank->calls_per_s >= FEWEST_CALLS_TO_SPIN;
    }
    if (!all_spin)
        text_append(words.text, sizeof words.text,
                    "; but not all poll without pause, so they may just be computing");
    for (size_t i = start; i < search->path.count; i++) {
        statements_add(statements, (struct statement){FINDING_CYCLE, search->path.items[i].rank,
                                                      .predicate = words});
        search->marks[search->path.items[i].rank - search->job->ranks.items] = FINISHED;
    }
    search->path.count = start;
}

void statements_add_cycles(struct statements *statements, const struct watched_job *job,
                           wait_finder *awaited_by)
{
    struct search search = {job, .marks = allocate(job->ranks.count + 1, sizeof(enum mark))};
    ARRAY_EACH(root, job->ranks) {
        if (search.marks[root - job->ranks.items] == UNVISITED)
            ARRAY_PUSH(search.path, (struct step){root, 0});
        while (search.path.count) {
            struct step *last = &search.path.items[search.path.count - 1];
            bool is_done = last->next_operation == last->rank->pending.count;
            search.marks[last->rank - job->ranks.items] = is_done ? FINISHED : ON_PATH;
            search.path.count -= is_done;
            const struct watched_rank *next =
                is_done ? NULL : awaited_by(&last->rank->pending.items[last->next_operation++]);
            if (next && search.marks[next - job->ranks.items] == ON_PATH)
                add_cycle(&search, next, statements);
            else if (next && search.marks[next - job->ranks.items] == UNVISITED)
                ARRAY_PUSH(search.path, (struct step){next, 0});
        }
    }
    free(search.marks);
    free(search.path.items);
}
