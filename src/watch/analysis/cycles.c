/* Ranks that wait for each other. */
#include "statements.h"

enum {
    MOST_NAMED = 12
};

enum mark {
    UNVISITED,
    ON_PATH,
    FINISHED,
};

struct step {
    const struct watched_rank *rank;
    size_t next_operation; /* one past the last stands for its MPI call */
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
    for (size_t i = start; i < search->path.count; i++)
        all_spin &= rank_waits_without_pause(search->path.items[i].rank);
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

/* In a collective or a window, the ranks' messages say less than their calls do. And a near miss is
 * the better explanation, where there is one. */
static const struct watched_rank *awaited_through(const struct pending_operation *operation)
{
    enum mpi_role role = rank_role(operation->owner);
    bool needs_peers_step =
        operation_is_message(operation->kind)
            ? operation->delivery == DELIVERY_UNRECEIVED && !send_near_miss(operation)
            : operation_is_receiving(operation->kind) && !operation->is_refused;
    return needs_peers_step && !operation->partner && operation_is_wait(operation) &&
                   rank_is_known(operation->owner) && !operation_is_internal(operation) &&
                   role != MPI_ROLE_COLLECTIVE && role != MPI_ROLE_WINDOW
               ? operation->peer
               : NULL;
}

static bool has_near_miss(const struct watched_rank *rank)
{
    ARRAY_EACH(operation, rank->pending)
        if (!operation->has_completed && send_near_miss(operation))
            return true;
    return false;
}

/* A send and a receive that face each other either match or nearly do. */
static const struct watched_rank *awaited_by(const struct watched_job *job,
                                             const struct watched_rank *rank, size_t index)
{
    const struct watched_rank *peer = rank_call_peer(job, rank);
    if (!rank->is_blocked || rank_has_finished(rank))
        return NULL;
    if (index < rank->pending.count)
        return peer ? NULL : awaited_through(&rank->pending.items[index]);
    bool faces_it = peer && rank_call_peer(job, peer) == rank && rank_role(peer) != rank_role(rank);
    return faces_it || has_near_miss(rank) ? NULL : peer;
}

void statements_add_cycles(struct statements *statements, const struct watched_job *job)
{
    struct search search = {job, .marks = allocate(job->ranks.count + 1, sizeof(enum mark))};
    ARRAY_EACH(root, job->ranks) {
        if (search.marks[root - job->ranks.items] == UNVISITED)
            ARRAY_PUSH(search.path, (struct step){root, 0});
        while (search.path.count) {
            struct step *last = &search.path.items[search.path.count - 1];
            bool is_done = last->next_operation > last->rank->pending.count;
            search.marks[last->rank - job->ranks.items] = is_done ? FINISHED : ON_PATH;
            search.path.count -= is_done;
            const struct watched_rank *next =
                is_done ? NULL : awaited_by(job, last->rank, last->next_operation++);
            if (next && search.marks[next - job->ranks.items] == ON_PATH)
                add_cycle(&search, next, statements);
            else if (next && search.marks[next - job->ranks.items] == UNVISITED)
                ARRAY_PUSH(search.path, (struct step){next, 0});
        }
    }
    free(search.marks);
    free(search.path.items);
}
