/* Starting ranks, and the steps that act on a rank as a whole. */
#include "estate.h"
#include "ledger.h"
#include "steps.h"

#include <signal.h>
#include <string.h>

static int rank_of(const struct action *action)
{
    return (int)action_number(action, FIELD_RANK, 0);
}

static struct seat *seat_of(const struct trial *trial, int rank)
{
    return &trial->seats.items[trial->members[rank].seat];
}

static void spawn(struct trial *trial, uint32_t task, uint32_t first_rank)
{
    const struct params *params = trial->params;
    uint32_t count = SMALLER(trial->setup.ranks_per_process, trial->rank_count - first_rank);
    uint32_t seat = (uint32_t)trial->seats.count;
    ARRAY_PUSH(trial->seats, (struct seat){task, first_rank, .rank_count = count});
    for (uint32_t rank = first_rank; rank < first_rank + count; rank++) {
        trial->members[rank].seat = seat;
        trial->members[rank].completions_seen = 0;
    }
    int64_t watchdog = trial->setup.watchdog_ns
                           ? params_scale(params, trial->setup.watchdog_ns)
                           : params_deadline_ns(params, PARAM_DEADLINE_WATCHDOG);
    json_t *request =
        json_pack("{sisisIsbsO}", "first_rank", (int)first_rank, "rank_count", (int)count,
                  "watchdog_ns", (json_int_t)watchdog, "cold",
                  trial->provider.starts_cold || params_integer(params, PARAM_WORKER_COLD_START),
                  "environment", json_object_get(trial->order, "environment"));
    char *text = allocated(json_dumps(request, JSON_COMPACT));
    trial_tell_seat(trial, seat, FRAME_SPAWN, text, strlen(text));
    free(text);
    json_decref(request);
}

static struct command open_command(const struct trial *trial, int rank, enum address_choice address)
{
    struct command command = {
        COMMAND_OPEN,
        .open = {
            .prefer_loopback = json_get_flag(trial->order, "loopback"),
            .capabilities = trial->survey.capabilities,
            .options = trial->setup.endpoint,
            .setup_allowance_ns = params_deadline_ns(trial->params, PARAM_DEADLINE_SETUP),
        }};
    /* Ranks greet each other with a message, whatever else they do. */
    if (!(command.open.capabilities & CAPABILITY_TAGGED))
        command.open.capabilities |= CAPABILITY_MESSAGES;
    TEXT_SET(command.open.provider, trial->provider.name);
    TEXT_SET(command.open.domain, json_get_text(trial->order, "domain"));
    if (address != ADDRESS_NEW)
        command.open.address = trial->members[rank].address;
    return command;
}

static bool judge_opening(struct trial *trial, int rank, const struct reply *reply)
{
    const struct expectation *expectation = &trial->setup.open_expectation;
    int status = reply->answer.status;
    if (expectation_is_open(expectation))
        trial_observe(trial, "endpoint", status_name(status).text);
    if (!expectation_allows(expectation, status))
        return trial_fail(trial, FAILURE_WRONG_RESULT,
                          (struct blame){NULL, rank, expectation_text(expectation).text,
                                         status_name(status).text},
                          "on rank %d, %s", rank,
                          status ? reply->answer.text : "the endpoint opened");
    if (status) {
        trial_pass(trial);
        return false;
    }
    trial->members[rank].address = reply->answer.address;
    trial->members[rank].matching.tag_mask = (uint64_t)json_get_integer(reply->results, "tag_mask");
    json_object_update_missing(trial->facts, reply->results);
    return true;
}

static bool open_ranks(struct strand *strand, uint32_t first, uint32_t count,
                       enum address_choice address)
{
    struct reply *replies = allocate(count, sizeof *replies);
    for (uint32_t i = 0; i < count; i++)
        strand_request(strand, (int)(first + i),
                       open_command(strand->trial, (int)(first + i), address), &replies[i]);
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++)
        ok = strand_await(strand, &replies[i]) &&
             (replies[i].is_lost || judge_opening(strand->trial, (int)(first + i), &replies[i]));
    for (uint32_t i = 0; i < count; i++)
        json_decref(replies[i].results);
    free(replies);
    return ok;
}

static struct command peer_command(const struct trial *trial, uint32_t peer, bool remove_old_entry)
{
    return (struct command){
        COMMAND_PEER, .peer = {(int32_t)peer, trial->members[peer].address, remove_old_entry}};
}

static void list_peers(struct trial *trial)
{
    for (uint32_t rank = 0; trial->survey.all_pairs && rank < trial->rank_count; rank++)
        for (uint32_t peer = 0; peer < trial->rank_count; peer++)
            ARRAY_PUSH(trial->members[rank].peers, peer);
    for (size_t i = 0; !trial->survey.all_pairs && i < trial->survey.pairs.count; i++) {
        struct rank_pair pair = trial->survey.pairs.items[i];
        ARRAY_PUSH(trial->members[pair.low].peers, pair.high);
        if (pair.low != pair.high)
            ARRAY_PUSH(trial->members[pair.high].peers, pair.low);
    }
}

static void introduce_peers(struct strand *strand, uint32_t rank)
{
    ARRAY_EACH(peer, strand->trial->members[rank].peers)
        strand_tell(strand, (int)rank, peer_command(strand->trial, *peer, false));
}

bool ranks_start(struct strand *strand)
{
    struct trial *trial = strand->trial;
    const json_t *tasks = json_object_get(trial->order, "tasks");
    for (size_t i = 0; i < json_array_size(tasks); i++)
        spawn(trial, (uint32_t)json_integer_value(json_array_get(tasks, i)),
              i * trial->setup.ranks_per_process);
    list_peers(trial);
    if (!open_ranks(strand, 0, trial->rank_count, ADDRESS_NEW))
        return false;
    for (uint32_t rank = 0; rank < trial->rank_count; rank++)
        introduce_peers(strand, rank);
    return strand_settle(strand);
}

/* A frozen peer gets the news when it thaws, so nothing waits for its answer. */
static void announce_address(struct trial *trial, struct strand *strand, uint32_t rank,
                             enum address_choice address)
{
    ARRAY_EACH(peer, trial->members[rank].peers) {
        unsigned states = trial->members[*peer].states;
        struct command command = peer_command(trial, rank, address == ADDRESS_REINSERT);
        if (address == ADDRESS_SAME || states & RANK_KILLED)
            continue;
        if (strand && !(states & RANK_FROZEN))
            strand_tell(strand, (int)*peer, command);
        else
            requests_send(trial, (int)*peer, command, NULL, NULL);
    }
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
    announce_address(trial, NULL, (uint32_t)rank, ADDRESS_NEW);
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

static bool set_frozen(struct strand *strand, int rank, bool frozen)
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
    return set_frozen(strand, rank_of(action), action->step->kind == STEP_FREEZE);
}

bool perform_pause(struct strand *strand, const struct action *action)
{
    struct member *member = &strand->trial->members[rank_of(action)];
    bool pauses = action->step->kind == STEP_PAUSE;
    if (action_number(action, FIELD_ONLY, ONLY_TRANSMIT) == ONLY_TRANSMIT)
        member->paused.transmit = pauses;
    if (action_number(action, FIELD_ONLY, ONLY_RECEIVE) == ONLY_RECEIVE)
        member->paused.receive = pauses;
    member->states = (member->states & ~RANK_PAUSED) |
                     (member->paused.transmit && member->paused.receive ? RANK_PAUSED : 0);
    return strand_order(strand, rank_of(action),
                        (struct command){COMMAND_PAUSE, .pause = member->paused});
}

bool ranks_resume_all(struct strand *strand)
{
    for (uint32_t rank = 0; rank < strand->trial->rank_count; rank++) {
        struct member *member = &strand->trial->members[rank];
        if (member->states & RANK_KILLED)
            continue;
        if (!set_frozen(strand, (int)rank, false))
            return false;
        if (member->paused.transmit || member->paused.receive)
            strand_tell(strand, (int)rank, (struct command){.kind = COMMAND_PAUSE});
        member->paused = (struct pause_command){0};
        member->states &= ~RANK_PAUSED;
    }
    return strand_settle(strand);
}

bool perform_kill(struct strand *strand, const struct action *action)
{
    struct trial *trial = strand->trial;
    struct seat seat = *seat_of(trial, rank_of(action));
    for (uint32_t rank = seat.first_rank; rank < seat.first_rank + seat.rank_count; rank++) {
        trial->members[rank].states = RANK_KILLED;
        lose_endpoint(trial, (int)rank);
    }
    estate_lose_process(trial, trial->members[seat.first_rank].seat);
    if (!signal_process(strand, rank_of(action), SIGKILL))
        return false;
    for (uint32_t rank = seat.first_rank; rank < seat.first_rank + seat.rank_count; rank++)
        requests_drop(trial, rank);
    trial->wake_ns = 0; /* other branches may have been waiting for those */
    return true;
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
        !open_ranks(strand, rank_of(action), 1, address))
        return false;
    announce_address(strand->trial, strand, rank_of(action), address);
    member->states &= ~RANK_CLOSED;
    return strand_settle(strand);
}

bool perform_restart(struct strand *strand, const struct action *action)
{
    struct trial *trial = strand->trial;
    enum address_choice address = action_number(action, FIELD_ADDRESS, ADDRESS_NEW);
    if (!(trial->members[rank_of(action)].states & RANK_KILLED) && !perform_kill(strand, action))
        return false;
    struct seat old = *seat_of(trial, rank_of(action));
    spawn(trial, old.task, old.first_rank);
    if (!open_ranks(strand, old.first_rank, old.rank_count, address))
        return false;
    for (uint32_t rank = old.first_rank; rank < old.first_rank + old.rank_count; rank++) {
        introduce_peers(strand, rank);
        announce_address(trial, strand, rank, address);
    }
    for (uint32_t rank = old.first_rank; rank < old.first_rank + old.rank_count; rank++)
        trial->members[rank].states = 0;
    return strand_settle(strand);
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
