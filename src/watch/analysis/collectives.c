/* All ranks must call the world's collectives in one order, and with the same roots. A call that
 * breaks the rule may return all the same, so the ranks can be far from it when they stop. */
#include "summary.h"

static const struct world_collective *collective_at(const struct watched_rank *rank, int64_t number)
{
    ARRAY_EACH(call, rank->collectives)
        if (call->number == number)
            return call;
    return NULL;
}

static bool is_same(const struct world_collective *a, const struct world_collective *b)
{
    return a->root == b->root && text_equal(a->name, b->name);
}

/* The call that more than half have made, if there is one; otherwise any that was made. */
static const struct world_collective *usual_at(const struct watched_job *job, int64_t number)
{
    const struct world_collective *usual = NULL;
    int64_t lead = 0;
    ARRAY_EACH(rank, job->ranks) {
        const struct world_collective *call = collective_at(rank, number);
        if (!call)
            continue;
        usual = lead ? usual : call;
        lead += is_same(call, usual) ? 1 : -1;
    }
    return usual;
}

/* The first at that number that differs from the usual one, or NULL. */
static const struct world_collective *odd_at(const struct watched_job *job, int64_t number)
{
    const struct world_collective *usual = usual_at(job, number);
    ARRAY_EACH(rank, job->ranks) {
        const struct world_collective *call = collective_at(rank, number);
        if (call && !is_same(call, usual))
            return call;
    }
    return NULL;
}

static struct rank_list callers_of(const struct watched_job *job,
                                   const struct world_collective *model)
{
    struct rank_list list = {0};
    ARRAY_EACH(rank, job->ranks) {
        const struct world_collective *call = collective_at(rank, model->number);
        if (call && is_same(call, model))
            ARRAY_PUSH(list.all, rank);
    }
    return list;
}

static void say_call(struct sentence *sentence, const struct rank_list *callers,
                     const struct world_collective *call)
{
    bool all_are_in_it = true;
    const char *source = call->source;
    ARRAY_EACH(each, callers->all) {
        const struct watched_rank *rank = *each;
        all_are_in_it &= rank->mpi.world_collectives == call->number + 1 &&
                         rank->mpi.call.communicator == COMMUNICATOR_WORLD &&
                         text_equal(rank_call(rank), call->name);
        source = text_equal(collective_at(rank, call->number)->source, source) ? source : "";
    }
    if (all_are_in_it)
        say_doing(sentence, callers);
    else
        say(sentence, " %s called %s%s%s", callers->all.count > 1 ? "have" : "has", call->name,
            call->root >= 0 ? phrase(" with root %d", call->root).text : "",
            source_text(source).text);
}

static void say_difference(struct sentence *sentence, const struct world_collective *odd)
{
    const struct world_collective *usual = usual_at(sentence->job, odd->number);
    struct rank_list few = callers_of(sentence->job, odd);
    struct rank_list many = callers_of(sentence->job, usual);
    sentence->finding.kind = FINDING_MISMATCH;
    say_suspects(sentence, &few);
    say_call(sentence, &few, odd);
    say(sentence, ", while ");
    (many.all.count > few.all.count ? say_ranks : say_suspects)(sentence, &many);
    say_call(sentence, &many, usual);
    free(few.all.items);
    free(many.all.items);
}

/* It starts from what the rank that is furthest behind remembers. */
bool explain_collectives(struct sentence *sentence)
{
    const struct watched_rank *last = NULL;
    ARRAY_EACH(rank, sentence->job->ranks)
        if (rank->collectives.count &&
            (!last || rank->mpi.world_collectives < last->mpi.world_collectives))
            last = rank;
    int64_t first = last ? last->collectives.items->number : 0;
    for (int64_t number = first; last && number < first + 2 * (int64_t)WATCH_COLLECTIVES;
         number++) {
        const struct world_collective *odd = odd_at(sentence->job, number);
        if (odd) {
            say_difference(sentence, odd);
            return true;
        }
    }
    return false;
}
