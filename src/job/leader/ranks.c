/* The steps that act on a rank as a whole. */
#include "estate.h"
#include "ledger.h"
#include "startup.h"
#include "steps.h"

#include <signal.h>

static int rank_of(const struct action *action)
{
    return (int)action_number(action, FIELD_RANK, 0);
}

static struct seat *seat_of(const struct trial *trial, int rank)
{
    return &trial->seats.items[trial->members[rank].seat];
}

static void lose_endpoint(struct trial *trial, int rank)
{
    trial->members[rank].paused = (struct pause_command){0};
    trial->members[rank].may_be_disabled = false;
    ledger_lose_rank(trial, rank);
    estate_lose_endpoint(trial, rank);
}

void ranks_take_reopening(struct trial *trial, int rank, const struct fabric_address *address)
{
    lose_endpoint(trial, rank);
    trial->members[rank].address = *address;
    startup_announce_address(trial, NULL, (uint32_t)rank, ADDRESS_NEW);
}

static bool signal_process(struct strand *strand, int rank, int32_t signal_number)
{
    struct trial *trial = strand->trial;
    uint32_t seat = trial->members[rank].seat;
    trial->seats.items[seat].awaits_signal = true;
    trial_tell_seat(trial, seat, FRAME_SIGNAL, &signal_number, sizeof signal_number);
    while (trial->seats.items[seat].awaits_signal)
        if (!strand_yield(strand))
            return false;
    return true;
}

bool ranks_set_frozen(struct strand *strand, int rank, bool frozen)
{
    struct trial *trial = strand->trial;
    const struct seat *seat = seat_of(trial, rank);
    if (((trial->members[rank].states & RANK_FROZEN) != 0) == frozen)
        return true;
    for (uint32_t other = seat->first_rank; other < seat->first_rank + seat->rank_count; other++)
        trial->members[other].states ^= RANK_FROZEN;
    return signal_process(strand, rank, frozen ? SIGSTOP : SIGCONT);
}

bool perform_freeze(struct strand *strand, const struct action *action)
{
    return ranks_set_frozen(strand, rank_of(action), action->step->kind == STEP_FREEZE);
}

struct command ranks_set_paused(struct trial *trial, int rank, struct pause_command paused)
{
    struct member *member = &trial->members[rank];
    member->paused = paused;
    member->states =
        (member->states & ~RANK_PAUSED) | (paused.transmit && paused.receive ? RANK_PAUSED : 0);
    return (struct command){COMMAND_PAUSE, .pause = paused};
}

bool perform_pause(struct strand *strand, const struct action *action)
{
    int rank = rank_of(action);
    struct pause_command paused = strand->trial->members[rank].paused;
    bool pauses = action->step->kind == STEP_PAUSE;
    if (action_number(action, FIELD_ONLY, ONLY_TRANSMIT) == ONLY_TRANSMIT)
        paused.transmit = pauses;
    if (action_number(action, FIELD_ONLY, ONLY_RECEIVE) == ONLY_RECEIVE)
        paused.receive = pauses;
    return strand_order(strand, rank, ranks_set_paused(strand->trial, rank, paused));
}

bool ranks_resume_all(struct strand *strand)
{
    for (uint32_t rank = 0; rank < strand->trial->rank_count; rank++) {
        struct member *member = &strand->trial->members[rank];
        if (member->states & RANK_KILLED)
            continue;
        if (!ranks_set_frozen(strand, (int)rank, false))
            return false;
        if (member->paused.transmit || member->paused.receive)
            strand_tell(strand, (int)rank, (struct command){.kind = COMMAND_PAUSE});
        member->paused = (struct pause_command){0};
        member->states &= ~RANK_PAUSED;
    }
    return strand_settle(strand);
}

bool ranks_kill(struct strand *strand, int victim)
{
    struct trial *trial = strand->trial;
    struct seat seat = *seat_of(trial, victim);
    for (uint32_t rank = seat.first_rank; rank < seat.first_rank + seat.rank_count; rank++) {
        trial->members[rank].states = RANK_KILLED;
        lose_endpoint(trial, (int)rank);
    }
    estate_lose_process(trial, trial->members[seat.first_rank].seat);
    if (!signal_process(strand, victim, SIGKILL))
        return false;
    for (uint32_t rank = seat.first_rank; rank < seat.first_rank + seat.rank_count; rank++)
        requests_drop(trial, rank);
    trial->wake_ns = 0; /* other branches may have been waiting for those */
    return true;
}

bool perform_kill(struct strand *strand, const struct action *action)
{
    return ranks_kill(strand, rank_of(action));
}

bool perform_close(struct strand *strand, const struct action *action)
{
    strand->trial->members[rank_of(action)].states = RANK_CLOSED;
    lose_endpoint(strand->trial, rank_of(action));
    return strand_order(strand, rank_of(action), (struct command){.kind = COMMAND_CLOSE});
}

bool perform_reopen(struct strand *strand, const struct action *action)
{
    struct member *member = &strand->trial->members[rank_of(action)];
    enum address_choice address = action_number(action, FIELD_ADDRESS, ADDRESS_NEW);
    if ((!(member->states & RANK_CLOSED) && !perform_close(strand, action)) ||
        !startup_open(strand, rank_of(action), 1, address))
        return false;
    startup_announce_address(strand->trial, strand, rank_of(action), address);
    member->states &= ~(RANK_CLOSED | RANK_PAUSED);
    member->paused = (struct pause_command){0};
    return strand_settle(strand);
}

bool ranks_restart(struct strand *strand, int victim, enum address_choice address)
{
    struct trial *trial = strand->trial;
    if (!(trial->members[victim].states & RANK_KILLED) && !ranks_kill(strand, victim))
        return false;
    struct seat old = *seat_of(trial, victim);
    startup_spawn(trial, old.task, old.first_rank);
    if (!startup_open(strand, old.first_rank, old.rank_count, address))
        return false;
    for (uint32_t rank = old.first_rank; rank < old.first_rank + old.rank_count; rank++) {
        startup_introduce_peers(strand, rank);
        startup_announce_address(trial, strand, rank, address);
    }
    for (uint32_t rank = old.first_rank; rank < old.first_rank + old.rank_count; rank++)
        trial->members[rank].states = 0;
    return strand_settle(strand);
}

bool perform_restart(struct strand *strand, const struct action *action)
{
    return ranks_restart(strand, rank_of(action),
                         action_number(action, FIELD_ADDRESS, ADDRESS_NEW));
}

bool perform_fork(struct strand *strand, const struct action *action)
{
    struct trial *trial = strand->trial;
    struct command command = {COMMAND_FORK,
                              .fork = {action_number(action, FIELD_CHILD, CHILD_EXIT),
                                       params_deadline_ns(trial->params, PARAM_DEADLINE_WAIT)}};
    struct reply reply = {0};
    if (!strand_ask(strand, rank_of(action), command, &reply))
        return false;
    const char *id = action_text(action, FIELD_ID);
    const char *fate = reply.answer.text;
    trial_observe(trial, id ? id : "child", fate);
    return !action_has(action, FIELD_EXPECT) ||
           expectation_allows(&action->expectation, reply.answer.status) ||
           trial_fail(trial, FAILURE_WRONG_RESULT,
                      (struct blame){strand->position, rank_of(action),
                                     expectation_text(&action->expectation).text, fate},
                      "the child of rank %d ended with: %s", rank_of(action), fate);
}

bool perform_sample(struct strand *strand, const struct action *action)
{
    struct command command = {COMMAND_SAMPLE, .sampled_peer = (int32_t)action_number(
                                                  action, FIELD_PEER, (uint64_t)ANY_PEER)};
    struct reply reply = {0};
    bool ok = strand_ask(strand, rank_of(action), command, &reply);
    trial_keep_results(strand->trial, action_text(action, FIELD_ID), reply.results, true);
    return ok;
}
