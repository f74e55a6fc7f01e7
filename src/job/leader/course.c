/* A case from beginning to end: set-up, the steps, what is always checked after them, closing. */
#include "estate.h"
#include "ledger.h"
#include "startup.h"
#include "steps.h"
#include "wait.h"

static void greet(struct strand *strand, uint32_t from, uint32_t to, struct watchlist *list)
{
    bool tagged = strand->trial->survey.capabilities & CAPABILITY_TAGGED;
    struct post_command post = ledger_plain_post(OPERATION_RECV, ANY_PEER, sizeof(uint64_t));
    post.tagged = tagged;
    ARRAY_PUSH(list->batches, ledger_post(strand, (int)to, post, NULL, NULL));
    post.kind = OPERATION_SEND;
    post.peer = (int32_t)to;
    ARRAY_PUSH(list->batches, ledger_post(strand, (int)from, post, NULL, NULL));
}

/* One direction at a time: two ranks that connect to each other at once is a test of its own. */
static bool connect_ranks(struct strand *strand)
{
    struct trial *trial = strand->trial;
    bool ok = true;
    for (int upwards = 1; ok && upwards >= 0; upwards--) {
        struct watchlist list = {0};
        for (uint32_t rank = 0; rank < trial->rank_count; rank++)
            ARRAY_EACH(peer, trial->members[rank].peers)
                if ((*peer > rank) == upwards && *peer != rank)
                    greet(strand, rank, *peer, &list);
        ok = strand_settle(strand) &&
             wait_for_success(strand, &list,
                              params_deadline_ns(trial->params, PARAM_DEADLINE_SETUP));
        free(list.batches.items);
    }
    return ok;
}

static bool set_up(struct strand *strand)
{
    struct trial *trial = strand->trial;
    trial->stage = STAGE_SET_UP;
    if (!startup_all(strand) || (!trial->setup.lazy_connect && !connect_ranks(strand)) ||
        !tuning_finish(strand) || !pinning_apply(strand))
        return false;
    trial->stage = NULL;
    trial->has_begun = true;
    trial->timeout_ns += trial->clock_ns;
    return strand_synchronise(strand); /* which also tells each rank that set-up is over */
}

/* All stop before any closes, so that no rank sees another's closing as an error. */
static bool close_ranks(struct strand *strand)
{
    struct trial *trial = strand->trial;
    const struct command commands[] = {{COMMAND_PAUSE, .pause = {true, true}},
                                       {.kind = COMMAND_FINISH}};
    trial->stage = STAGE_CLOSING;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        for (uint32_t rank = 0; rank < trial->rank_count; rank++)
            if (!(trial->members[rank].states & RANK_KILLED))
                strand_tell(strand, (int)rank, commands[i]);
        if (!strand_settle(strand))
            return false;
    }
    return true;
}

static bool run_steps(struct strand *strand)
{
    return interpret(strand, &strand->trial->point.scenario->steps) &&
           (strand->has_acted ||
            trial_skip(strand->trial, "no step ran: 'when' or an empty loop left out every one"));
}

void course_run(struct strand *strand)
{
    if (set_up(strand) && run_steps(strand) && cuts_mend_all(strand) && ranks_resume_all(strand) &&
        wait_for_the_rest(strand) && strand_synchronise(strand) && estate_inspect_all(strand) &&
        close_ranks(strand))
        trial_pass(strand->trial);
}
