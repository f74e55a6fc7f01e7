/* `pingpong`, `stream` and `pattern`: from a step to its flows, and from theirs to its results. */
#include "fabdiag/model/operations.h"
#include "fabdiag/scenario/pattern.h"
#include "flow.h"
#include "pinning.h"
#include "steps.h"

enum {
    DEFAULT_ITERATIONS = 1000,
    DEFAULT_MESSAGES = 100,
    DEFAULT_WINDOW = 16,
    DOUBLE_BUFFERED = 2,
    RANK_BITS = 16,
    MOST_FLOWS = 1 << 20,
};
_Static_assert(MAX_RANKS <= 1 << RANK_BITS, "a route names both of its ranks");

static struct traffic_command command_of(struct case_run *run, const struct action *action)
{
    bool is_pingpong = action->step->kind == STEP_PINGPONG;
    return (struct traffic_command){
        .kind = is_pingpong                         ? TRAFFIC_PINGPONG
                : action_has(action, FIELD_RECOVER) ? TRAFFIC_RECOVERING_STREAM
                                                    : TRAFFIC_STREAM,
        .number = run->next_traffic++,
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
        .recover_ns = params_scale(run->params, (int64_t)action_number(action, FIELD_RECOVER, 0)),
    };
}

static bool check_rank(struct branch *branch, const struct action *action, int rank)
{
    return operand_check_state(branch, action, rank) &&
           operations_check_high_tags_free(branch->run->model, rank, branch->position);
}

/* `flows` is how many there are. */
static bool make_room(struct case_run *run, const struct traffic_command *command, size_t flows)
{
    if ((command->chunk ? SMALLER(command->chunk, command->size) : command->size) >
        run->limits.max_msg_size)
        return finding_skip(run->finding, "%s exceeds the provider's max_msg_size",
                            text_size(command->size).text);
    case_clock_allow(&run->clock,
                     command->duration_ns
                         ? command->duration_ns
                         : params_transfer_ns(run->params, flows * command->count * command->size));
    return true;
}

/* Takes over the results. */
static void keep_results(const struct flow *flow, json_t *results, bool ok)
{
    double seconds = json_get_real(results, "seconds");
    if (seconds > 0 && flow->command.kind != TRAFFIC_PINGPONG) {
        double messages = json_get_real(results, "messages");
        json_set_integer(results, "bytes", (int64_t)((uint64_t)messages * flow->command.size));
        json_set_real(results, "bytes_per_s", messages * (double)flow->command.size / seconds);
        json_set_real(results, "messages_per_s", messages / seconds);
    }
    json_set_integer(results, "message_size", (int64_t)flow->command.size);
    pinning_note_wait(flow->branch->run, results);
    notes_keep_measures(&flow->branch->run->notes, ok ? action_text(flow->action, FIELD_ID) : NULL,
                        results);
}

static double crossing_ns(const struct flow *flow)
{
    return action_has(flow->action, FIELD_ID)
               ? pinning_crossing_ns(flow->branch->run, flow->sides[SOURCE].rank,
                                     flow->sides[SINK].rank)
               : 0;
}

bool perform_traffic(struct branch *branch, const struct action *action)
{
    bool is_pair = action_has(action, FIELD_BETWEEN);
    struct flow flow = {branch, action, .command = command_of(branch->run, action)};
    flow.sides[SOURCE].rank = (int)action_number(action, is_pair ? FIELD_BETWEEN : FIELD_RANK, 0);
    flow.sides[SINK].rank =
        (int)(is_pair ? action->second_rank : action_number(action, FIELD_TO, 0));
    bool ok = check_rank(branch, action, flow.sides[SOURCE].rank) &&
              check_rank(branch, action, flow.sides[SINK].rank) &&
              make_room(branch->run, &flow.command, 1);
    double before_ns = ok ? crossing_ns(&flow) : 0;
    ok = ok && flows_run(&flow, 1);
    json_t *results = flow_take_results(&flow);
    double after_ns = ok ? crossing_ns(&flow) : 0;
    if (before_ns > 0 && after_ns > 0) {
        json_set_real(results, "crossing_min_ns", SMALLER(before_ns, after_ns));
        json_set_real(results, "crossing_max_ns", LARGER(before_ns, after_ns));
    }
    keep_results(&flow, results, ok);
    return ok;
}

/* A rank's streams share about one stream's window, so its memory grows slowly with the job. */
static uint32_t pattern_window(const struct action *action, const struct traffic_command *command,
                               uint32_t ranks)
{
    enum pattern_shape shape = action_number(action, FIELD_SHAPE, SHAPE_RING);
    enum overlap overlap = action_number(action, FIELD_ASYNC, OVERLAP_AUTO);
    if (shape != SHAPE_AGGREGATE)
        return shape == SHAPE_RING ? DEFAULT_WINDOW
                                   : LARGER(DEFAULT_WINDOW / (ranks - 1), DOUBLE_BUFFERED);
    bool has_pieces = command->chunk && command->chunk < command->size;
    return overlap == OVERLAP_ON || (overlap == OVERLAP_AUTO && has_pieces) ? DOUBLE_BUFFERED : 1;
}

static json_t *sum_results(struct flow *flows, size_t count)
{
    json_t *sums = json_pack("{sI}", "streams", (json_int_t)count);
    for (size_t i = 0; i < count; i++) {
        json_t *results = flow_take_results(&flows[i]);
        double seconds = json_get_real(results, "seconds");
        double rate =
            seconds > 0 ? json_get_real(results, "messages") * (double)flows->command.size / seconds
                        : 0;
        json_add_integer(sums, "messages", json_get_integer(results, "messages"));
        json_set_real(sums, "seconds", LARGER(seconds, json_get_real(sums, "seconds")));
        if (i == 0 || rate < json_get_real(sums, "slowest_bytes_per_s"))
            json_set_real(sums, "slowest_bytes_per_s", rate);
        json_decref(results);
    }
    return sums;
}

static bool run_routes(struct branch *branch, const struct action *action,
                       const struct route_list *routes)
{
    struct traffic_command command = command_of(branch->run, action);
    size_t count = routes->all.count;
    struct flow *flows = allocate(count, sizeof *flows);
    command.window = pattern_window(action, &command, branch->run->model->rank_count);
    for (size_t i = 0; i < count; i++) {
        struct route route = routes->all.items[i];
        command.route = (uint32_t)route.from << RANK_BITS | (uint32_t)route.to;
        flows[i] = (struct flow){branch, action, command,
                                 .sides = {{.rank = route.from}, {.rank = route.to}}};
    }
    bool ok = make_room(branch->run, &command, count) && flows_run(flows, count);
    keep_results(flows, sum_results(flows, count), ok);
    free(flows);
    return ok;
}

bool perform_pattern(struct branch *branch, const struct action *action)
{
    struct case_run *run = branch->run;
    for (uint32_t rank = 0; rank < run->model->rank_count; rank++)
        if (!check_rank(branch, action, (int)rank))
            return false;
    if (action_number(action, FIELD_SHAPE, SHAPE_RING) == SHAPE_ALL_TO_ALL &&
        (uint64_t)run->model->rank_count * (run->model->rank_count - 1) > MOST_FLOWS)
        return finding_skip(run->finding, "alltoall takes at most 1024 ranks, and there are %u",
                            run->model->rank_count);
    struct route_list routes = {0};
    pattern_routes(action, run->model->rank_count, &routes);
    bool ok = routes.all.count
                  ? run_routes(branch, action, &routes)
                  : finding_skip(run->finding, "the pattern has no stream among %u ranks",
                                 run->model->rank_count);
    free(routes.all.items);
    return ok;
}
