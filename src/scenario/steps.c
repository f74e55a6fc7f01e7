#include "fabdiag/scenario/steps.h"

#include "fabdiag/model/atomic_value.h"

/* A flag that is false, or a zero count of bounce buffers, is as good as absent. */
static bool is_set(const struct action *action, enum field field)
{
    bool zero_is_absent = field_specs[field].type == TYPE_FLAG || field == FIELD_BOUNCE ||
                          field == FIELD_COMPLETION || field == FIELD_STREAM_VIA ||
                          field == FIELD_IGNORE;
    return zero_is_absent ? action_flag(action, field) : action_has(action, field);
}

static bool needs(const struct action *action, enum field field, enum field other,
                  struct error *error)
{
    return !is_set(action, field) || is_set(action, other) ||
           error_at(error, *action_position(action, field), "'%s' needs '%s' too",
                    field_specs[field].name, field_specs[other].name);
}

static bool excludes(const struct action *action, enum field field, enum field other,
                     struct error *error)
{
    return !is_set(action, field) || !is_set(action, other) ||
           error_at(error, *action_position(action, other), "'%s' cannot go with '%s'",
                    field_specs[other].name, field_specs[field].name);
}

static bool needs_either(const struct action *action, enum field one, enum field other,
                         struct error *error)
{
    return is_set(action, one) || is_set(action, other) ||
           error_at(error, action->step->position, "%s needs '%s' or '%s'",
                    step_specs[action->step->kind].name, field_specs[one].name,
                    field_specs[other].name);
}

static bool check_memory(const struct action *action, struct error *error)
{
    return (action_flag(action, FIELD_DISCARD) ||
            needs_either(action, FIELD_SIZE, FIELD_BUFFER, error)) &&
           needs(action, FIELD_AT, FIELD_BUFFER, error) &&
           needs(action, FIELD_DESCENDING, FIELD_IOV, error) &&
           excludes(action, FIELD_BUFFER, FIELD_DESCENDING, error);
}

static bool check_transmit(const struct action *action, struct error *error)
{
    return check_memory(action, error) && excludes(action, FIELD_INJECT, FIELD_IOV, error) &&
           excludes(action, FIELD_INJECT, FIELD_COMPLETION, error);
}

static bool check_destination(const struct action *action, struct error *error)
{
    if (action_has(action, FIELD_BUFFER) && action_number(action, FIELD_COUNT, 1) > 1 &&
        action_number(action, FIELD_SIZE, 1))
        return error_at(error, *action_position(action, FIELD_COUNT),
                        "several operations cannot receive into the same memory at once");
    if (action_flag(action, FIELD_INJECT))
        return error_at(error, *action_position(action, FIELD_INJECT),
                        "a read has no buffer to give back early, so it cannot be injected");
    return check_memory(action, error);
}

static bool check_operand(const struct action *action, enum field field, struct error *error)
{
    struct atomic_value unused;
    return atomic_value_from_number(action_number(action, FIELD_TYPE, 0),
                                    action_quantity(action, field, 0), &unused) ||
           error_at(error, *action_position(action, field), "the type %s cannot hold '%s' exactly",
                    action_text(action, FIELD_TYPE), action_text(action, field));
}

static bool check_atomic(const struct action *action, struct error *error)
{
    enum atomic_op op = action_number(action, FIELD_OP, ATOMIC_SUM);
    const char *name = atomic_op_names[op];
    if (atomic_op_compares(op) != action_has(action, FIELD_COMPARE))
        return error_at(error, *action_position(action, FIELD_COMPARE),
                        atomic_op_compares(op) ? "the op %s needs 'compare'"
                                               : "the op %s takes no 'compare'",
                        name);
    if (op == ATOMIC_READ && action_has(action, FIELD_VALUE))
        return error_at(error, *action_position(action, FIELD_VALUE),
                        "the op read takes no 'value'");
    if (action_flag(action, FIELD_INJECT) && (op == ATOMIC_READ || atomic_op_compares(op)))
        return error_at(error, *action_position(action, FIELD_INJECT),
                        "the op %s always fetches, so it cannot be injected", name);
    if (action_number(action, FIELD_IOV, 1) >
        action_number(action, FIELD_ELEMENTS, action_has(action, FIELD_ELEMENTS) ? MAX_PIECES : 1))
        return error_at(error, *action_position(action, FIELD_IOV),
                        "'iov' cannot exceed 'elements'");
    return check_operand(action, FIELD_VALUE, error) &&
           check_operand(action, FIELD_COMPARE, error) &&
           excludes(action, FIELD_INJECT, FIELD_FETCH, error) &&
           excludes(action, FIELD_INJECT, FIELD_IOV, error) &&
           excludes(action, FIELD_INJECT, FIELD_COMPLETION, error);
}

static bool check_wait(const struct action *action, struct error *error)
{
    return !action_flag(action, FIELD_VARY) || expectation_is_open(&action->expectation) ||
           error_at(error, *action_position(action, FIELD_VARY),
                    "'vary' needs an 'expect' that allows several outcomes");
}

static bool check_recv(const struct action *action, struct error *error)
{
    return check_destination(action, error) && needs(action, FIELD_IGNORE, FIELD_TAG, error) &&
           needs(action, FIELD_DISCARD, FIELD_CLAIM, error) &&
           needs(action, FIELD_MIN_FREE, FIELD_MULTI, error) &&
           needs(action, FIELD_REPOST, FIELD_MULTI, error) &&
           excludes(action, FIELD_MULTI, FIELD_TAG, error) &&
           excludes(action, FIELD_MULTI, FIELD_IOV, error) &&
           excludes(action, FIELD_MULTI, FIELD_CLAIM, error) &&
           excludes(action, FIELD_CLAIM, FIELD_COUNT, error);
}

static bool check_peek(const struct action *action, struct error *error)
{
    return action_has(action, FIELD_TAG) || error_at(error, *action_position(action, FIELD_TAG),
                                                     "only tagged messages can be peeked at");
}

static bool check_cancel(const struct action *action, struct error *error)
{
    return needs_either(action, FIELD_FOR, FIELD_UNKNOWN, error) &&
           excludes(action, FIELD_FOR, FIELD_UNKNOWN, error) &&
           needs(action, FIELD_UNKNOWN, FIELD_RANK, error) &&
           needs(action, FIELD_RANK, FIELD_UNKNOWN, error);
}

static bool check_two_ranks(const struct action *action, struct error *error)
{
    bool is_pair = action_has(action, FIELD_BETWEEN);
    uint64_t first = action_number(action, is_pair ? FIELD_BETWEEN : FIELD_RANK, MAX_RANKS);
    uint64_t second = is_pair ? action->second_rank : action_number(action, FIELD_TO, MAX_RANKS);
    return first != second || first == MAX_RANKS ||
           error_at(error, action->step->position, "%s needs two different ranks",
                    step_specs[action->step->kind].name);
}

static bool check_stream(const struct action *action, struct error *error)
{
    return check_two_ranks(action, error) && excludes(action, FIELD_COUNT, FIELD_DURATION, error) &&
           excludes(action, FIELD_RECOVER, FIELD_STREAM_VIA, error) &&
           excludes(action, FIELD_RECOVER, FIELD_CHUNK, error) &&
           excludes(action, FIELD_RECOVER, FIELD_BOUNCE, error) &&
           excludes(action, FIELD_RECOVER, FIELD_THREADS, error);
}

static bool check_pattern(const struct action *action, struct error *error)
{
    static const enum field of_aggregates[] = {FIELD_GROUPS, FIELD_CHUNK, FIELD_ASYNC};
    for (size_t i = 0; i < COUNT_OF(of_aggregates); i++)
        if (action_has(action, of_aggregates[i]) &&
            action_number(action, FIELD_SHAPE, SHAPE_AGGREGATE) != SHAPE_AGGREGATE)
            return error_at(error, *action_position(action, of_aggregates[i]),
                            "'%s' is only for the shape aggregate",
                            field_specs[of_aggregates[i]].name);
    return excludes(action, FIELD_COUNT, FIELD_DURATION, error);
}

static bool check_tune(const struct action *action, struct error *error)
{
    for (int field = FIELD_RENDEZVOUS_THRESHOLD; field <= FIELD_INJECT_ERRORS; field++)
        if (action_has(action, field))
            return true;
    return error_at(error, action->step->position, "tune needs a setting, such as 'retransmits'");
}

static bool check_repeat(const struct action *action, struct error *error)
{
    return needs_either(action, FIELD_TIMES, FIELD_DURATION, error) &&
           excludes(action, FIELD_TIMES, FIELD_DURATION, error);
}

#define RESULTS(...)                 \
    .results = (const char *const[]) \
    {                                \
        __VA_ARGS__, NULL            \
    }
#define POSTING_RESULTS "ok", "failed", "pending", "unposted", "messages"
#define POSTING(kind) \
    .operation = OPERATION_##kind, .illegal_in = RANK_INACTIVE, RESULTS(POSTING_RESULTS)
#define MEMORY FIELD_SIZE, FIELD_BUFFER, FIELD_AT, FIELD_REGISTER
#define ON_A_RANK {FIELD_RANK}, .short_form = FIELD_RANK
#define PER_PEER_COUNTERS                                                             \
    "posted", "completed", "errors", "abandoned", "pending", "retries", "bytes_sent", \
        "bytes_read", "bytes_received", "dropped", "resent", "duplicates"

const struct step_spec step_specs[STEP_KIND_COUNT] = {
    [STEP_SEND] = {"send",
                   {FIELD_RANK, FIELD_TO},
                   {FIELD_ID, MEMORY, FIELD_TAG, FIELD_COUNT, FIELD_IOV, FIELD_DESCENDING,
                    FIELD_DATA, FIELD_INJECT, FIELD_COMPLETION},
                   POSTING(SEND),
                   .check_fields = check_transmit},
    [STEP_RECV] = {"recv",
                   {FIELD_RANK},
                   {FIELD_ID, MEMORY, FIELD_TAG, FIELD_IGNORE, FIELD_FROM, FIELD_COUNT, FIELD_IOV,
                    FIELD_DESCENDING, FIELD_CLAIM, FIELD_DISCARD, FIELD_MULTI, FIELD_MIN_FREE,
                    FIELD_REPOST},
                   POSTING(RECV),
                   .check_fields = check_recv},
    [STEP_PEEK] = {"peek",
                   {FIELD_RANK, FIELD_TAG},
                   {FIELD_ID, FIELD_IGNORE, FIELD_FROM, FIELD_THEN, FIELD_WITHIN},
                   POSTING(PEEK),
                   .check_fields = check_peek},
    [STEP_WRITE] = {"write",
                    {FIELD_RANK, FIELD_REGION},
                    {FIELD_ID, MEMORY, FIELD_OFFSET, FIELD_COUNT, FIELD_INJECT, FIELD_COMPLETION},
                    POSTING(WRITE),
                    .check_fields = check_transmit},
    [STEP_READ] = {"read",
                   {FIELD_RANK, FIELD_REGION},
                   {FIELD_ID, MEMORY, FIELD_OFFSET, FIELD_COUNT, FIELD_INJECT, FIELD_COMPLETION},
                   POSTING(READ),
                   .check_fields = check_destination},
    [STEP_ATOMIC] = {"atomic",
                     {FIELD_RANK, FIELD_REGION, FIELD_OP, FIELD_TYPE},
                     {FIELD_ID, FIELD_OFFSET, FIELD_ELEMENTS, FIELD_VALUE, FIELD_COMPARE,
                      FIELD_FETCH, FIELD_COUNT, FIELD_IOV, FIELD_INJECT, FIELD_COMPLETION,
                      FIELD_IF_VALID},
                     RESULTS(POSTING_RESULTS, "value", "limit"),
                     .operation = OPERATION_ATOMIC,
                     .illegal_in = RANK_INACTIVE,
                     .check_fields = check_atomic},
    [STEP_CANCEL] = {"cancel",
                     {FIELD_NONE},
                     {FIELD_FOR, FIELD_RANK, FIELD_UNKNOWN},
                     .short_form = FIELD_FOR,
                     .illegal_in = RANK_INACTIVE,
                     .check_fields = check_cancel},
    [STEP_WAIT] = {"wait",
                   {FIELD_FOR},
                   {FIELD_ID, FIELD_EXPECT, FIELD_WITHIN, FIELD_LEN, FIELD_OLEN, FIELD_MESSAGE,
                    FIELD_MESSAGES, FIELD_BLOCK, FIELD_VARY},
                   .short_form = FIELD_FOR,
                   RESULTS("ms", "late_ms", "early_ms", "etimedout"),
                   .check_fields = check_wait,
                   .illegal_in = RANK_INACTIVE},
    [STEP_ALLOC] = {"alloc",
                    {FIELD_RANK, FIELD_ID, FIELD_SIZE},
                    {FIELD_KIND, FIELD_MISALIGN},
                    .illegal_in = RANK_ABSENT},
    [STEP_FREE] = {"free", {FIELD_BUFFER}, .short_form = FIELD_BUFFER, .illegal_in = RANK_ABSENT},
    [STEP_REMAP] = {"remap",
                    {FIELD_BUFFER, FIELD_HOW},
                    {FIELD_REMAP_VIA, FIELD_AT, FIELD_SIZE},
                    .illegal_in = RANK_ABSENT},
    [STEP_REGISTER] = {"register",
                       {FIELD_ID, FIELD_BUFFER},
                       {FIELD_RANK, FIELD_AT, FIELD_SIZE, FIELD_ACCESS, FIELD_REUSE_KEY,
                        FIELD_EXPECT},
                       RESULTS("hit", "us", "ok"),
                       .illegal_in = RANK_INACTIVE},
    [STEP_DEREGISTER] = {"deregister",
                         {FIELD_REGION},
                         .short_form = FIELD_REGION,
                         .illegal_in = RANK_PAUSED | RANK_ABSENT},
    [STEP_TUNE] = {"tune",
                   {FIELD_RANK},
                   {FIELD_RENDEZVOUS_THRESHOLD, FIELD_RMA_THRESHOLD, FIELD_RETRANSMITS,
                    FIELD_INJECT_ERRORS},
                   .illegal_in = RANK_INACTIVE,
                   .check_fields = check_tune},
    [STEP_FLUSH] = {"flush", ON_A_RANK, .illegal_in = RANK_INACTIVE},
    [STEP_PAUSE] = {"pause", ON_A_RANK, .optional = {FIELD_ONLY}, .illegal_in = RANK_ABSENT,
                    .enters = RANK_PAUSED},
    [STEP_RESUME] = {"resume", ON_A_RANK, .optional = {FIELD_ONLY}, .illegal_in = RANK_ABSENT,
                     .leaves = RANK_PAUSED},
    [STEP_FREEZE] = {"freeze", ON_A_RANK, .illegal_in = RANK_KILLED, .enters = RANK_FROZEN,
                     .acts_on_process = true},
    [STEP_THAW] = {"thaw", ON_A_RANK, .illegal_in = RANK_KILLED, .leaves = RANK_FROZEN,
                   .acts_on_process = true},
    [STEP_KILL] = {"kill", ON_A_RANK, .illegal_in = RANK_KILLED, .enters = RANK_KILLED,
                   .leaves = RANK_INACTIVE, .acts_on_process = true},
    [STEP_CLOSE] = {"close", ON_A_RANK, .illegal_in = RANK_ABSENT | RANK_CLOSED,
                    .enters = RANK_CLOSED, .leaves = RANK_PAUSED},
    [STEP_RESTART] = {"restart", ON_A_RANK, .optional = {FIELD_ADDRESS}, .leaves = RANK_INACTIVE,
                      .acts_on_process = true},
    [STEP_REOPEN] = {"reopen", ON_A_RANK, .optional = {FIELD_ADDRESS}, .illegal_in = RANK_ABSENT,
                     .leaves = RANK_CLOSED | RANK_PAUSED},
    [STEP_FORK] = {"fork", ON_A_RANK, .optional = {FIELD_ID, FIELD_CHILD, FIELD_EXPECT},
                   .illegal_in = RANK_ABSENT},
    [STEP_LINK] = {"link", {FIELD_BETWEEN, FIELD_STATE}, .check_fields = check_two_ranks},
    [STEP_SLEEP] = {"sleep", {FIELD_TIME}, .short_form = FIELD_TIME},
    [STEP_PINGPONG] = {"pingpong",
                       {FIELD_BETWEEN, FIELD_SIZE},
                       {FIELD_ID, FIELD_ITERATIONS, FIELD_VERIFY, FIELD_KIND, FIELD_EXPECT,
                        FIELD_WITHIN},
                       RESULTS("iterations", "mean_us", "min_us", "p50_us", "p99_us", "max_us",
                               "seconds", "cpu_wait_s"),
                       .illegal_in = RANK_INACTIVE,
                       .check_fields = check_two_ranks},
    [STEP_STREAM] = {"stream",
                     {FIELD_RANK, FIELD_TO, FIELD_SIZE},
                     {FIELD_ID, FIELD_COUNT, FIELD_DURATION, FIELD_WINDOW, FIELD_STREAM_VIA,
                      FIELD_CHUNK, FIELD_BOUNCE, FIELD_THREADS, FIELD_VERIFY, FIELD_RECOVER,
                      FIELD_KIND, FIELD_EXPECT, FIELD_WITHIN},
                     RESULTS("messages", "bytes", "seconds", "bytes_per_s", "messages_per_s",
                             "dropped", "resent", "duplicates", "recovery_ms", "reopens",
                             "cpu_wait_s"),
                     .illegal_in = RANK_INACTIVE,
                     .check_fields = check_stream},
    [STEP_PATTERN] = {"pattern",
                      {FIELD_SHAPE, FIELD_SIZE},
                      {FIELD_ID, FIELD_COUNT, FIELD_DURATION, FIELD_GROUPS, FIELD_CHUNK,
                       FIELD_ASYNC, FIELD_VERIFY, FIELD_KIND, FIELD_EXPECT, FIELD_WITHIN},
                      RESULTS("streams", "messages", "bytes", "seconds", "bytes_per_s",
                              "messages_per_s", "slowest_bytes_per_s"),
                      .illegal_in = RANK_INACTIVE,
                      .check_fields = check_pattern},
    [STEP_THRESHOLD] = {"threshold",
                        {FIELD_RANK, FIELD_TO, FIELD_ID},
                        {FIELD_NONE},
                        RESULTS("size"),
                        .illegal_in = RANK_INACTIVE,
                        .check_fields = check_two_ranks},
    [STEP_SAMPLE] = {"sample",
                     {FIELD_RANK, FIELD_ID},
                     {FIELD_PEER},
                     RESULTS(PER_PEER_COUNTERS, "cancels", "registrations", "cache_hits", "pinned",
                             "rss", "heap", "files", "mappings", "threads"),
                     .illegal_in = RANK_ABSENT},
    [STEP_CHECK] = {"check", {FIELD_THAT}, {FIELD_BECAUSE}, .short_form = FIELD_THAT},
    [STEP_REQUIRE] = {"require",
                      {FIELD_THAT},
                      {FIELD_BECAUSE, FIELD_FLAKY},
                      .short_form = FIELD_THAT},
    [STEP_REPEAT] = {"repeat",
                     {FIELD_STEPS},
                     {FIELD_TIMES, FIELD_DURATION, FIELD_AS},
                     .check_fields = check_repeat},
    [STEP_PARALLEL] = {"parallel", {FIELD_BRANCHES}, .short_form = FIELD_BRANCHES},
};

unsigned action_next_state(const struct action *action, unsigned states)
{
    const struct step_spec *spec = &step_specs[action->step->kind];
    /* A rank that leaves only one queue unread is still calling libfabric. */
    return (states & ~spec->leaves) | (action_has(action, FIELD_ONLY) ? 0 : spec->enters);
}
