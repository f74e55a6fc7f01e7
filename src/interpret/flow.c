#include "flow.h"

#include "operands.h"

#include <errno.h>

static void start_side(struct flow *flow, int which, bool resumes)
{
    struct side *side = &flow->sides[which];
    struct traffic_command command = flow->command;
    command.is_source = which == SOURCE;
    command.peer = flow->sides[!which].rank;
    command.resumes = resumes;
    side->process = flow->branch->run->model->ranks[side->rank].process;
    json_decref(side->reply.results);
    branch_request(flow->branch, side->rank, (struct command){COMMAND_TRAFFIC, .traffic = command},
                   &side->reply);
}

static unsigned states_of(const struct flow *flow)
{
    const struct model_rank *ranks = flow->branch->run->model->ranks;
    return ranks[flow->sides[SOURCE].rank].states | ranks[flow->sides[SINK].rank].states;
}

static uint64_t operations_ended(const struct flow *flow)
{
    const struct process *processes = flow->branch->run->processes.items;
    return processes[flow->sides[SOURCE].process].operations_ended +
           processes[flow->sides[SINK].process].operations_ended;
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
    if (!flow->command.duration_ns || !flow->branch->keeps_step)
        return;
    flow->end_ns =
        flow->branch->run->clock.now_ns + SMALLER(flow->command.duration_ns, INT64_MAX / 4);
    flow->command.duration_ns = INT64_MAX;
}

static void end_if_time_is_up(struct flow *flow)
{
    struct case_run *run = flow->branch->run;
    if (!flow->end_ns || run->clock.now_ns < flow->end_ns)
        return;
    flow->end_ns = 0;
    for (int which = SOURCE; which <= SINK; which++)
        if (!flow->sides[which].reply.has_arrived)
            requests_send(
                run, flow->sides[which].rank,
                (struct command){COMMAND_END_TRAFFIC, .traffic_number = flow->command.number}, NULL,
                NULL);
}

static int64_t patience_of(const struct flow *flow)
{
    const struct traffic_command *command = &flow->command;
    bool may_stall = expectation_allows(&flow->action->expectation, STATUS_PENDING);
    uint64_t piece = command->chunk ? SMALLER(command->chunk, command->size) : command->size;
    return operand_patience_ns(flow->branch, flow->action) + 4 * command->recover_ns +
           (may_stall ? 0 : params_transfer_ns(flow->branch->run->params, piece * command->window));
}

/* Silence that the scenario itself imposes does not count. */
static bool is_excused(const struct flow *flow)
{
    if (expectation_allows(&flow->action->expectation, STATUS_PENDING))
        return false;
    return flow->command.recover_ns
               ? states_of(flow) & RANK_INACTIVE || flow->branch->run->cuts.down.count
               : states_of(flow) & (RANK_PAUSED | RANK_FROZEN);
}

static void tend(struct flow *flow)
{
    struct case_run *run = flow->branch->run;
    const struct side *sink = &flow->sides[SINK];
    flow->has_ended = is_over(flow);
    if (flow->has_ended)
        return;
    end_if_time_is_up(flow);
    if (flow->command.recover_ns && sink->reply.is_lost &&
        !(run->model->ranks[sink->rank].states & RANK_KILLED))
        start_side(flow, SINK, true);
    if (!flow->deadline_ns || operations_ended(flow) != flow->operations_seen || is_excused(flow)) {
        flow->operations_seen = operations_ended(flow);
        flow->deadline_ns = run->clock.now_ns + patience_of(flow);
    }
}

/* The flow that has failed or else, of those that go on, the first to be due; NULL if none. */
static struct flow *tend_all(struct flow *flows, size_t count)
{
    struct flow *first = NULL;
    for (struct flow *flow = flows; flow < flows + count; flow++) {
        if (!flow->has_ended)
            tend(flow);
        if (flow->status)
            return flow;
        if (!flow->has_ended && (!first || flow->deadline_ns < first->deadline_ns))
            first = flow;
    }
    return first;
}

/* Until all have ended, or one has failed or completed nothing for too long. Returns the flow that
 * decides the step's outcome, or NULL if the case is over. */
static struct flow *watch(struct flow *flows, size_t count)
{
    struct branch *branch = flows->branch;
    for (bool has_synchronised = false;;) {
        struct flow *flow = tend_all(flows, count);
        if (!flow || flow->status)
            return flow ? flow : flows;
        bool is_overdue = case_clock_has_passed(&branch->run->clock, flow->deadline_ns);
        if (is_overdue && has_synchronised) {
            flow->status = STATUS_PENDING;
            return flow;
        }
        if (!(is_overdue ? branch_synchronise(branch)
                         : branch_yield_until(branch, flow->deadline_ns)))
            return NULL;
        has_synchronised = is_overdue;
    }
}

/* The replies belong to the step, so both must have come before it ends. */
static bool stop_sides(struct flow *flow)
{
    struct command stop = {COMMAND_STOP_TRAFFIC, .traffic_number = flow->command.number};
    for (int which = SOURCE; which <= SINK; which++) {
        const struct side *side = &flow->sides[which];
        if (side->reply.has_arrived)
            continue;
        requests_send(flow->branch->run, side->rank, stop, NULL, NULL);
        if (flow->branch->run->model->ranks[side->rank].states & RANK_FROZEN)
            requests_disown(flow->branch->run, side->rank, &side->reply);
        else if (!branch_await(flow->branch, &side->reply))
            return false;
    }
    return true;
}

static bool judge(struct flow *flow)
{
    struct case_run *run = flow->branch->run;
    const struct expectation *expectation = &flow->action->expectation;
    const char *id = action_text(flow->action, FIELD_ID);
    const char *name = step_specs[flow->action->step->kind].name;
    struct phrase got = status_name(flow->status);
    if (expectation_is_open(expectation))
        notes_observe(&run->notes, id ? id : name, got.text);
    if (expectation_allows(expectation, flow->status))
        return true;
    const struct reply *source = &flow->sides[SOURCE].reply;
    int which = flow->status == STATUS_PENDING ? source->has_arrived : !source->answer.status;
    struct phrase expected = expectation_text(expectation);
    struct blame blame = {flow->branch->position, flow->sides[which].rank, expected.text, got.text};
    struct phrase absence =
        model_absence_text(run->model, flow->sides[SOURCE].rank, flow->sides[SINK].rank);
    struct phrase subject =
        phrase("the %s of %s from rank %d to rank %d", name, text_size(flow->command.size).text,
               flow->sides[SOURCE].rank, flow->sides[SINK].rank);
    if (flow->status == STATUS_PENDING)
        return finding_fail_operation(run->finding, id, FAILURE_TIMEOUT, blame,
                                      "%s has stalled: nothing completes%s", subject.text,
                                      absence.text);
    return finding_fail_operation(
        run->finding, id, FAILURE_WRONG_RESULT, blame, "%s %s on rank %d%s%s%s", subject.text,
        flow->status ? "failed" : "ended well", blame.rank, flow->status ? ": " : "",
        flow->sides[which].reply.answer.text, absence.text);
}

bool flows_run(struct flow *flows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        take_over_duration(&flows[i]);
        start_side(&flows[i], SINK, false);
    }
    /* A recovering stream has no grants, and its first messages should be expected like the rest.
     */
    if (flows->command.recover_ns && !branch_synchronise(flows->branch))
        return false;
    for (size_t i = 0; i < count; i++)
        start_side(&flows[i], SOURCE, false);
    struct flow *decisive = watch(flows, count);
    bool ok = decisive && judge(decisive);
    for (size_t i = 0; ok && i < count; i++)
        ok = stop_sides(&flows[i]);
    return ok;
}

json_t *flow_take_results(struct flow *flow)
{
    json_t *results = json_object();
    for (int which = SOURCE; which <= SINK; which++) {
        double waited = json_get_real(results, "cpu_wait_s");
        json_object_update(results, flow->sides[which].reply.results);
        if (json_object_get(flow->sides[which].reply.results, "cpu_wait_s"))
            json_set_real(results, "cpu_wait_s", waited + json_get_real(results, "cpu_wait_s"));
        json_decref(flow->sides[which].reply.results);
    }
    return results;
}
