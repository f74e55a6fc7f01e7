#include "startup.h"

#include "steps.h"

#include <string.h>

void startup_spawn(struct trial *trial, uint32_t task, uint32_t first_rank)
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
    /* CUDA does not survive a fork, and libfabric may have initialised it. */
    bool is_cold = trial->provider.starts_cold || trial->survey.capabilities & CAPABILITY_GPU ||
                   params_integer(params, PARAM_WORKER_COLD_START);
    json_t *request = json_pack("{sisisIsbsO}", "first_rank", (int)first_rank, "rank_count",
                                (int)count, "watchdog_ns", (json_int_t)watchdog, "cold", is_cold,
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
            .domain_settings = tuning_for_opening(trial),
            .setup_allowance_ns = params_deadline_ns(trial->params, PARAM_DEADLINE_SETUP),
        }};
    /* Ranks greet each other with a message, whatever else they do. */
    if (!(command.open.capabilities & CAPABILITY_TAGGED))
        command.open.capabilities |= CAPABILITY_MESSAGES;
    TEXT_SET(command.open.provider, trial->provider.name);
    const char *own_domain = json_item_text(json_object_get(trial->order, "domains"), rank);
    TEXT_SET(command.open.domain, *own_domain ? own_domain : json_get_text(trial->order, "domain"));
    if (trial->setup.endpoint.hold_kdreg)
        TEXT_SET(command.open.held_device,
                 phrase("%s/kdreg", params_text(trial->params, PARAM_HOST_DEVFS)).text);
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

bool startup_open(struct strand *strand, uint32_t first, uint32_t count,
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

void startup_introduce_peers(struct strand *strand, uint32_t rank)
{
    ARRAY_EACH(peer, strand->trial->members[rank].peers)
        strand_tell(strand, (int)rank, peer_command(strand->trial, *peer, false));
}

bool startup_all(struct strand *strand)
{
    struct trial *trial = strand->trial;
    const json_t *tasks = json_object_get(trial->order, "tasks");
    for (size_t i = 0; i < json_array_size(tasks); i++)
        startup_spawn(trial, (uint32_t)json_integer_value(json_array_get(tasks, i)),
                      i * trial->setup.ranks_per_process);
    list_peers(trial);
    if (!startup_open(strand, 0, trial->rank_count, ADDRESS_NEW))
        return false;
    for (uint32_t rank = 0; rank < trial->rank_count; rank++)
        startup_introduce_peers(strand, rank);
    return strand_settle(strand);
}

void startup_announce_address(struct trial *trial, struct strand *strand, uint32_t rank,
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
