/* The steps that act on a rank as a whole. */
#include "steps.h"

#include "ranks.h"
#include "startup.h"

static int rank_of(const struct action *action)
{
    return (int)action_number(action, FIELD_RANK, 0);
}

bool perform_freeze(struct branch *branch, const struct action *action)
{
    return ranks_set_frozen(branch, rank_of(action), action->step->kind == STEP_FREEZE);
}

bool perform_pause(struct branch *branch, const struct action *action)
{
    int rank = rank_of(action);
    struct pause_command paused = branch->run->model->ranks[rank].paused;
    bool pauses = action->step->kind == STEP_PAUSE;
    if (action_number(action, FIELD_ONLY, ONLY_TRANSMIT) == ONLY_TRANSMIT)
        paused.transmit = pauses;
    if (action_number(action, FIELD_ONLY, ONLY_RECEIVE) == ONLY_RECEIVE)
        paused.receive = pauses;
    return branch_order(branch, rank, ranks_set_paused(branch->run, rank, paused));
}

bool perform_kill(struct branch *branch, const struct action *action)
{
    return ranks_kill(branch, rank_of(action));
}

bool perform_close(struct branch *branch, const struct action *action)
{
    branch->run->model->ranks[rank_of(action)].states = RANK_CLOSED;
    ranks_lose_endpoint(branch->run, rank_of(action));
    return branch_order(branch, rank_of(action), (struct command){.kind = COMMAND_CLOSE});
}

bool perform_reopen(struct branch *branch, const struct action *action)
{
    struct model_rank *state = &branch->run->model->ranks[rank_of(action)];
    enum address_choice address = action_number(action, FIELD_ADDRESS, ADDRESS_NEW);
    if ((!(state->states & RANK_CLOSED) && !perform_close(branch, action)) ||
        !startup_open(branch, rank_of(action), 1, address))
        return false;
    startup_announce_address(branch->run, branch, rank_of(action), address);
    state->states &= ~(RANK_CLOSED | RANK_PAUSED);
    state->paused = (struct pause_command){0};
    return branch_settle(branch);
}

bool perform_restart(struct branch *branch, const struct action *action)
{
    return ranks_restart(branch, rank_of(action),
                         action_number(action, FIELD_ADDRESS, ADDRESS_NEW));
}

bool perform_fork(struct branch *branch, const struct action *action)
{
    struct case_run *run = branch->run;
    struct command command = {COMMAND_FORK,
                              .fork = {action_number(action, FIELD_CHILD, CHILD_EXIT),
                                       params_deadline_ns(run->params, PARAM_DEADLINE_WAIT)}};
    struct reply reply = {0};
    if (!branch_ask(branch, rank_of(action), command, &reply))
        return false;
    const char *id = action_text(action, FIELD_ID);
    const char *fate = reply.answer.text;
    notes_observe(&run->notes, id ? id : "child", fate);
    return !action_has(action, FIELD_EXPECT) ||
           expectation_allows(&action->expectation, reply.answer.status) ||
           finding_fail(run->finding, FAILURE_WRONG_RESULT,
                        (struct blame){branch->position, rank_of(action),
                                       expectation_text(&action->expectation).text, fate},
                        "the child of rank %d ended with: %s", rank_of(action), fate);
}

bool perform_sample(struct branch *branch, const struct action *action)
{
    struct command command = {COMMAND_SAMPLE, .sampled_peer = (int32_t)action_number(
                                                  action, FIELD_PEER, (uint64_t)ANY_PEER)};
    struct reply reply = {0};
    bool ok = branch_ask(branch, rank_of(action), command, &reply);
    notes_keep_measures(&branch->run->notes, action_text(action, FIELD_ID), reply.results);
    return ok;
}
