/* `pingpong` and `stream`: their loops run in two workers, and the leader only watches. */
#include "ledger.h"
#include "steps.h"

#include <errno.h>

enum {
    DEFAULT_ITERATIONS = 1000,
    DEFAULT_MESSAGES = 100,
    DEFAULT_WINDOW = 16,
    SOURCE = 0,
    SINK = 1,
};

struct side {
    int rank;
    uint32_t seat; /* in which it was started */
    struct reply reply;
};

struct flow {
    struct strand *strand;
    const struct action *action;
    struct traffic_command command;
    struct side sides[2];
    int status;
    int64_t end_ns; /* on the trial's clock, where that decides the duration; else 0 */
};

static struct traffic_command command_of(struct trial *trial, const struct action *action)
{
    bool is_pingpong = action->step->kind == STEP_PINGPONG;
    return (struct traffic_command){
        .kind = is_pingpong                         ? TRAFFIC_PINGPONG
                : action_has(action, FIELD_RECOVER) ? TRAFFIC_RECOVERING_STREAM
                                                    : TRAFFIC_STREAM,
        .number = trial->next_traffic++,
        .size = action_number(action, FIELD_SIZE, 0),
        .count = is_pingpong ? action_number(action, FIELD_ITERATIONS, DEFAULT_ITERATIONS)
                             : action_number(action, FIELD_COUNT, DEFAULT_MESSAGES),
        .duration_ns = (int64_t)action_number(action, FIELD_DURATION, 0),
        .window = action_number(action, FIELD_WINDOW, DEFAULT_WINDOW),
        .chunk = action_number(action, FIELD_CHUNK, 0),
        .bounce = action_number(action, FIELD_BOUNCE, 0),
        .threads = action_number(action, FIELD_THREADS, 1),
        .via = action_number(action, FIELD_STREAM_VIA, VIA_SEND),
        .memory = action_number(action, FIELD_KIND, MEMORY_MMAP),
        .verify = action_number(action, FIELD_VERIFY, true),
        .recover_ns = params_scale(trial->params, (int64_t)action_number(action, FIELD_RECOVER, 0)),
    };
}

static void start_side(struct flow *flow, int which, bool resumes)
{
    struct side *side = &flow->sides[which];
    struct traffic_command command = flow->command;
    command.is_source = which == SOURCE;
    command.peer = flow->sides[!which].rank;
    command.resumes = resumes;
    side->seat = flow->strand->trial->members[side->rank].seat;
    json_decref(side->reply.results);
    strand_request(flow->strand, side->rank, (struct command){COMMAND_TRAFFIC, .traffic = command},
                   &side->reply);
}

static unsigned states_of(const struct flow *flow)
{
    const struct member *members = flow->strand->trial->members;
    return members[flow->sides[SOURCE].rank].states | members[flow->sides[SINK].rank].states;
}

static uint64_t operations_ended(const struct flow *flow)
{
    const struct seat *seats = flow->strand->trial->seats.items;
    return seats[flow->sides[SOURCE].seat].operations_ended +
           seats[flow->sides[SINK].seat].operations_ended;
}

static bool is_over(struct flow *flow)
{
    struct reply *source = &flow->sides[SOURCE].reply;
    const struct reply *sink = &flow->sides[SINK].reply;
    /* Otherwise the side that is left tells how it ends. */
    if (source->is_lost && (sink->is_lost || flow->command.recover_ns)) {
        source->answer.status = ECANCELED;
        TEXT_SET(source->answer.text, "it was killed");
    }
    flow->status = source->answer.status ? source->answer.status : sink->answer.status;
    return flow->status || (source->has_arrived && (sink->has_arrived || flow->command.recover_ns));
}

/* Beside other branches, a duration must keep step with their sleeps however busy the node is. */
static void take_over_duration(struct flow *flow)
{
    if (!flow->command.duration_ns || !flow->strand->keeps_step)
        return;
    flow->end_ns =
        flow->strand->trial->clock_ns + SMALLER(flow->command.duration_ns, INT64_MAX / 4);
    flow->command.duration_ns = INT64_MAX;
}

static void end_if_time_is_up(struct flow *flow)
{
    struct trial *trial = flow->strand->trial;
    if (!flow->end_ns || trial->clock_ns < flow->end_ns)
        return;
    flow->end_ns = 0;
    for (int which = SOURCE; which <= SINK; which++)
        if (!flow->sides[which].reply.has_arrived)
            requests_send(
                trial, flow->sides[which].rank,
                (struct command){COMMAND_END_TRAFFIC, .traffic_number = flow->command.number}, NULL,
                NULL);
}

/* Ends when both sides have, or one has failed, or nothing has completed for too long. */
static bool watch(struct flow *flow)
{
    struct trial *trial = flow->strand->trial;
    const struct traffic_command *command = &flow->command;
    bool may_stall = expectation_allows(&flow->action->expectation, STATUS_PENDING);
    uint64_t piece = command->chunk ? SMALLER(command->chunk, command->size) : command->size;
    int64_t patience = interpreter_patience_ns(flow->strand, flow->action) +
                       4 * command->recover_ns +
                       (may_stall ? 0 : params_transfer_ns(trial->params, piece * command->window));
    /* Silence that the scenario itself imposes does not count. */
    unsigned excuses = may_stall             ? 0
                       : command->recover_ns ? RANK_INACTIVE
                                             : RANK_PAUSED | RANK_FROZEN;
    uint64_t seen = operations_ended(flow);
    for (int64_t deadline = trial->clock_ns + patience; !is_over(flow);) {
        const struct side *sink = &flow->sides[SINK];
        end_if_time_is_up(flow);
        if (command->recover_ns && sink->reply.is_lost &&
            !(trial->members[sink->rank].states & RANK_KILLED))
            start_side(flow, SINK, true);
        if (operations_ended(flow) != seen || states_of(flow) & excuses) {
            seen = operations_ended(flow);
            deadline = trial->clock_ns + patience;
        }
        bool is_overdue = trial_has_passed(trial, deadline);
        if (!(is_overdue ? strand_synchronise(flow->strand)
                         : strand_yield_until(flow->strand, deadline)))
            return false;
        if (is_overdue && operations_ended(flow) == seen && trial_has_passed(trial, deadline) &&
            !is_over(flow)) {
            flow->status = STATUS_PENDING;
            break;
        }
    }
    return true;
}

/* The replies live on this strand's stack, so both must have come before it moves on. */
static bool stop_sides(struct flow *flow)
{
    struct command stop = {COMMAND_STOP_TRAFFIC, .traffic_number = flow->command.number};
    for (int which = SOURCE; which <= SINK; which++) {
        const struct side *side = &flow->sides[which];
        if (side->reply.has_arrived)
            continue;
        requests_send(flow->strand->trial, side->rank, stop, NULL, NULL);
        if (flow->strand->trial->members[side->rank].states & RANK_FROZEN)
            requests_disown(flow->strand->trial, side->rank, &side->reply);
        else if (!strand_await(flow->strand, &side->reply))
            return false;
    }
    return true;
}

static bool judge(struct flow *flow)
{
    struct trial *trial = flow->strand->trial;
    const struct expectation *expectation = &flow->action->expectation;
    const char *id = action_text(flow->action, FIELD_ID);
    const char *name = step_specs[flow->action->step->kind].name;
    struct phrase got = status_name(flow->status);
    if (expectation_is_open(expectation))
        trial_observe(trial, id ? id : name, got.text);
    if (expectation_allows(expectation, flow->status))
        return true;
    const struct reply *source = &flow->sides[SOURCE].reply;
    int which = flow->status == STATUS_PENDING ? source->has_arrived : !source->answer.status;
    struct phrase expected = expectation_text(expectation);
    struct blame blame = {flow->strand->position, flow->sides[which].rank, expected.text, got.text};
    struct phrase subject =
        phrase("the %s of %s from rank %d to rank %d", name, text_size(flow->command.size).text,
               flow->sides[SOURCE].rank, flow->sides[SINK].rank);
    if (flow->status == STATUS_PENDING)
        return trial_fail(trial, FAILURE_TIMEOUT, blame, "%s has stalled: nothing completes",
                          subject.text);
    return trial_fail(trial, FAILURE_WRONG_RESULT, blame, "%s %s on rank %d%s%s", subject.text,
                      flow->status ? "failed" : "ended well", blame.rank, flow->status ? ": " : "",
                      flow->sides[which].reply.answer.text);
}

static json_t *gather_results(const struct flow *flow)
{
    json_t *results = json_object();
    for (int which = SOURCE; which <= SINK; which++)
        json_object_update(results, flow->sides[which].reply.results);
    double seconds = json_get_real(results, "seconds");
    if (seconds > 0) {
        double messages = json_get_real(results, "messages");
        json_set_integer(results, "bytes", (int64_t)((uint64_t)messages * flow->command.size));
        json_set_real(results, "bytes_per_s", messages * (double)flow->command.size / seconds);
        json_set_real(results, "messages_per_s", messages / seconds);
    }
    return results;
}

bool perform_traffic(struct strand *strand, const struct action *action)
{
    struct trial *trial = strand->trial;
    bool is_pair = action_has(action, FIELD_BETWEEN);
    struct flow flow = {strand, action, .command = command_of(trial, action)};
    flow.sides[SOURCE].rank = (int)action_number(action, is_pair ? FIELD_BETWEEN : FIELD_RANK, 0);
    flow.sides[SINK].rank =
        (int)(is_pair ? action->second_rank : action_number(action, FIELD_TO, 0));
    const struct traffic_command *command = &flow.command;
    if (!interpreter_check_state(strand, action, flow.sides[SOURCE].rank) ||
        !interpreter_check_state(strand, action, flow.sides[SINK].rank) ||
        !ledger_check_high_tags_free(strand, flow.sides[SOURCE].rank) ||
        !ledger_check_high_tags_free(strand, flow.sides[SINK].rank))
        return false;
    if ((command->chunk ? SMALLER(command->chunk, command->size) : command->size) >
        (uint64_t)json_get_integer(trial->facts, "max_msg_size"))
        return trial_skip(trial, "%s exceeds the provider's max_msg_size",
                          text_size(command->size).text);
    trial_allow(trial, command->duration_ns
                           ? command->duration_ns
                           : params_transfer_ns(trial->params, command->count * command->size));
    take_over_duration(&flow);
    start_side(&flow, SINK, false);
    /* A recovering stream has no grants, and its first messages should be expected like the rest.
     */
    bool ok = !command->recover_ns || strand_synchronise(strand);
    start_side(&flow, SOURCE, false);
    ok = ok && watch(&flow) && judge(&flow) && stop_sides(&flow);
    trial_keep_results(trial, ok ? action_text(action, FIELD_ID) : NULL, gather_results(&flow),
                       true);
    json_decref(flow.sides[SOURCE].reply.results);
    json_decref(flow.sides[SINK].reply.results);
    return ok;
}
