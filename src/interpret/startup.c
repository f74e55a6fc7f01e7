#include "startup.h"

#include "outcome.h"
#include "tuning.h"

#include <string.h>

void startup_spawn(struct case_run *run, uint32_t task, uint32_t first_rank)
{
    const struct params *params = run->params;
    uint32_t count = SMALLER(run->setup.ranks_per_process, run->model->rank_count - first_rank);
    uint32_t process = (uint32_t)run->processes.count;
    ARRAY_PUSH(run->processes, (struct process){task, first_rank, .rank_count = count});
    for (uint32_t rank = first_rank; rank < first_rank + count; rank++) {
        run->model->ranks[rank].process = process;
        run->ranks[rank].completions_seen = 0;
    }
    int64_t watchdog = run->setup.watchdog_ns ? params_scale(params, run->setup.watchdog_ns)
                                              : params_deadline_ns(params, PARAM_DEADLINE_WATCHDOG);
    /* CUDA does not survive a fork, and libfabric may have initialised it. */
    bool is_cold = run->provider.starts_cold || run->survey.capabilities & CAPABILITY_GPU ||
                   params_integer(params, PARAM_WORKER_COLD_START);
    json_t *request = json_pack("{sisisIsbsO}", "first_rank", (int)first_rank, "rank_count",
                                (int)count, "watchdog_ns", (json_int_t)watchdog, "cold", is_cold,
                                "environment", run->order.environment);
    char *text = allocated(json_dumps(request, JSON_COMPACT));
    case_run_tell(run, process, FRAME_SPAWN, text, strlen(text));
    free(text);
    json_decref(request);
}

static struct command open_command(const struct case_run *run, int rank,
                                   enum address_choice address)
{
    struct command command = {COMMAND_OPEN, .open = {
                                                .prefer_loopback = run->order.prefers_loopback,
                                                .capabilities = run->survey.capabilities,
                                                .options = run->setup.endpoint,
                                                .domain_settings = tuning_for_opening(run),
                                                .setup_allowance_ns = params_deadline_ns(
                                                    run->params, PARAM_DEADLINE_SETUP),
                                            }};
    /* Ranks greet each other with a message, whatever else they do. */
    if (!(command.open.capabilities & CAPABILITY_TAGGED))
        command.open.capabilities |= CAPABILITY_MESSAGES;
    TEXT_SET(command.open.provider, run->provider.name);
    const char *own_domain = json_item_text(run->order.domains, rank);
    TEXT_SET(command.open.domain, *own_domain ? own_domain : run->order.domain);
    if (run->setup.endpoint.hold_kdreg)
        TEXT_SET(command.open.held_device,
                 phrase("%s/kdreg", params_text(run->params, PARAM_HOST_DEVFS)).text);
    if (address != ADDRESS_NEW)
        command.open.address = run->ranks[rank].address;
    return command;
}

static bool judge_opening(struct case_run *run, int rank, const struct reply *reply)
{
    const struct expectation *expectation = &run->setup.open_expectation;
    int status = reply->answer.status;
    if (expectation_is_open(expectation))
        notes_observe(&run->notes, "endpoint", status_name(status).text);
    if (!expectation_allows(expectation, status))
        return finding_fail(run->finding, FAILURE_WRONG_RESULT,
                            (struct blame){NULL, rank, expectation_text(expectation).text,
                                           status_name(status).text},
                            "on rank %d, %s", rank,
                            status ? reply->answer.text : "the endpoint opened");
    if (status) {
        outcome_pass(run);
        return false;
    }
    run->ranks[rank].address = reply->answer.address;
    run->model->ranks[rank].matching.tag_mask = reply->answer.limits.tag_mask;
    if (!run->limits.tag_mask)
        run->limits = reply->answer.limits;
    json_object_update_missing(run->notes.facts, reply->results);
    return true;
}

bool startup_open(struct branch *branch, uint32_t first, uint32_t count,
                  enum address_choice address)
{
    struct reply *replies = allocate(count, sizeof *replies);
    for (uint32_t i = 0; i < count; i++)
        branch_request(branch, (int)(first + i),
                       open_command(branch->run, (int)(first + i), address), &replies[i]);
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++)
        ok = branch_await(branch, &replies[i]) &&
             (replies[i].is_lost || judge_opening(branch->run, (int)(first + i), &replies[i]));
    for (uint32_t i = 0; i < count; i++)
        json_decref(replies[i].results);
    free(replies);
    return ok;
}

static struct command peer_command(const struct case_run *run, uint32_t peer, bool remove_old_entry)
{
    return (struct command){COMMAND_PEER,
                            .peer = {(int32_t)peer, run->ranks[peer].address, remove_old_entry}};
}

static void list_peers(struct case_run *run)
{
    for (uint32_t rank = 0; run->survey.all_pairs && rank < run->model->rank_count; rank++)
        for (uint32_t peer = 0; peer < run->model->rank_count; peer++)
            ARRAY_PUSH(run->model->ranks[rank].peers, peer);
    for (size_t i = 0; !run->survey.all_pairs && i < run->survey.pairs.count; i++) {
        struct rank_pair pair = run->survey.pairs.items[i];
        ARRAY_PUSH(run->model->ranks[pair.low].peers, pair.high);
        if (pair.low != pair.high)
            ARRAY_PUSH(run->model->ranks[pair.high].peers, pair.low);
    }
}

void startup_introduce_peers(struct branch *branch, uint32_t rank)
{
    ARRAY_EACH(peer, branch->run->model->ranks[rank].peers)
        branch_tell(branch, (int)rank, peer_command(branch->run, *peer, false));
}

bool startup_all(struct branch *branch)
{
    struct case_run *run = branch->run;
    const json_t *tasks = run->order.tasks;
    for (size_t i = 0; i < json_array_size(tasks); i++)
        startup_spawn(run, (uint32_t)json_integer_value(json_array_get(tasks, i)),
                      i * run->setup.ranks_per_process);
    list_peers(run);
    if (!startup_open(branch, 0, run->model->rank_count, ADDRESS_NEW))
        return false;
    for (uint32_t rank = 0; rank < run->model->rank_count; rank++)
        startup_introduce_peers(branch, rank);
    return branch_settle(branch);
}

void startup_announce_address(struct case_run *run, struct branch *branch, uint32_t rank,
                              enum address_choice address)
{
    ARRAY_EACH(peer, run->model->ranks[rank].peers) {
        unsigned states = run->model->ranks[*peer].states;
        struct command command = peer_command(run, rank, address == ADDRESS_REINSERT);
        if (address == ADDRESS_SAME || states & RANK_KILLED)
            continue;
        if (branch && !(states & RANK_FROZEN))
            branch_tell(branch, (int)*peer, command);
        else
            requests_send(run, (int)*peer, command, NULL, NULL);
    }
}
