/* Runs lists of steps: evaluates each when its turn comes, and has its performer carry it out. */
#include "ledger.h"
#include "steps.h"

/* About as long as a message takes to arrive at a rank that was asleep. */
#define MOST_JITTER_NS (200 * MICROSECOND)

static bool look_up(void *context, const char *name, const char *field, struct value *value,
                    struct error *error)
{
    (void)error; /* the survey has checked the names */
    const struct trial *trial = context;
    if (!field) {
        *value = value_from_json(trial->facts, name, name);
        return true;
    }
    const struct batch *batch = ledger_find(trial->ledger, name);
    json_t *numbers =
        batch ? batch_results(batch) : json_incref(json_object_get(trial->results, name));
    *value = value_from_json(numbers, field, phrase("%s.%s", name, field).text);
    json_decref(numbers);
    return true;
}

struct scope interpreter_scope(struct strand *strand)
{
    struct scope scope = scenario_case_scope(&strand->trial->point);
    scope.loops = strand->loops;
    scope.look_up = look_up;
    scope.context = strand->trial;
    return scope;
}

const char *interpreter_listed_id(struct strand *strand, const struct action *action, size_t index)
{
    struct scope scope = interpreter_scope(strand);
    return scope_substitute(&scope, node_item(action->operands[FIELD_FOR].node, index))->text;
}

bool interpreter_check_state(struct strand *strand, const struct action *action, int rank)
{
    const struct step_spec *spec = &step_specs[action->step->kind];
    if (!hand_await_rank(strand, rank, spec->illegal_in))
        return false;
    unsigned illegal = strand->trial->members[rank].states & spec->illegal_in;
    return !illegal ||
           trial_refuse(strand->trial, &action->step->position, "cannot %s here: rank %d is %s",
                        spec->name, rank, rank_state_name(illegal));
}

int64_t interpreter_patience_ns(const struct strand *strand, const struct action *action)
{
    const struct params *params = strand->trial->params;
    return action_has(action, FIELD_WITHIN)
               ? params_scale(params, (int64_t)action_number(action, FIELD_WITHIN, 0))
               : params_deadline_ns(params, PARAM_DEADLINE_WAIT);
}

static bool perform_sleep(struct strand *strand, const struct action *action)
{
    int64_t time = (int64_t)action_number(action, FIELD_TIME, 0);
    trial_allow(strand->trial, time);
    return strand_sleep(strand, time);
}

static bool perform_check(struct strand *strand, const struct action *action)
{
    if (action_flag(action, FIELD_THAT))
        return true;
    struct scope scope = interpreter_scope(strand);
    const char *condition = action_text(action, FIELD_THAT);
    const char *because = action_text(action, FIELD_BECAUSE);
    struct phrase values = expression_variables_text(&scope, action->operands[FIELD_THAT].node);
    strand->trial->is_unlucky |= action_flag(action, FIELD_FLAKY);
    if (action->step->kind == STEP_REQUIRE)
        return because ? trial_skip(strand->trial, "%s", because)
                       : trial_skip(strand->trial, "requires %s%s%s", condition,
                                    *values.text ? ", but " : "", values.text);
    return trial_fail(
        strand->trial, FAILURE_WRONG_RESULT,
        (struct blame){strand->position, NONE, condition, *values.text ? values.text : "false"},
        "the check '%s' is false%s%s%s%s", condition, *values.text ? ": " : "", values.text,
        because ? "; " : "", because ? because : "");
}

static bool perform_repeat(struct strand *strand, const struct action *action)
{
    struct trial *trial = strand->trial;
    struct loop_variable variable = {.outer = strand->loops, .name = action_text(action, FIELD_AS)};
    int64_t duration = (int64_t)action_number(action, FIELD_DURATION, 0);
    int64_t start = trial_running_ns(trial);
    bool pipelined = strand->may_pipeline;
    trial_allow(trial, duration);
    strand->loops = variable.name ? &variable : variable.outer;
    strand->may_pipeline = true;
    bool ok = true;
    for (uint64_t round = 0; ok && round < action_number(action, FIELD_TIMES, UINT64_MAX) &&
                             (!duration || trial_running_ns(trial) - start < duration);
         round++) {
        variable.value = value_integer(round);
        int64_t round_start = trial->clock_ns;
        ok = interpret(strand, &action->step->branches[0]);
        trial_allow(trial, trial->clock_ns - round_start); /* a long loop is no stuck one */
        /* Steps that never wait must not keep the agent from its other work. */
        if (ok && clock_now_ns() - trial->last_real_ns > MILLISECOND) {
            trial->wake_ns = 0;
            ok = strand_yield(strand);
        }
    }
    strand->may_pipeline = pipelined;
    strand->loops = variable.outer;
    return ok;
}

static void run_branch(struct strand *strand)
{
    interpret(strand, strand->argument);
}

/* Knuth's 64-bit linear congruential generator, whose high bits are the good ones. */
static int64_t next_jitter(struct trial *trial)
{
    trial->random_state =
        trial->random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int64_t)(trial->random_state >> 33) % MOST_JITTER_NS;
}

static bool is_only_streams(const struct step *parallel)
{
    for (size_t i = 0; i < parallel->branch_count; i++)
        if (parallel->branches[i].count != 1 || parallel->branches[i].steps->kind != STEP_STREAM)
            return false;
    return true;
}

static bool perform_parallel(struct strand *strand, const struct action *action)
{
    size_t count = action->step->branch_count;
    struct strand **branches = allocate(count, sizeof *branches);
    for (size_t i = 0; i < count; i++) {
        branches[i] = strand_create(strand->trial, run_branch, &action->step->branches[i]);
        branches[i]->loops = strand->loops;
        branches[i]->may_pipeline = true;
        branches[i]->keeps_step = strand->keeps_step || !is_only_streams(action->step);
        branches[i]->jitter_ns = next_jitter(strand->trial);
    }
    /* After a verdict this goes round until every branch has unwound. */
    for (bool any_left = true; any_left;) {
        any_left = false;
        for (size_t i = 0; i < count; i++)
            any_left |= strand_resume(branches[i]);
        if (any_left)
            strand_yield(strand);
    }
    for (size_t i = 0; i < count; i++) {
        strand->has_acted |= branches[i]->has_acted;
        strand_free(branches[i]);
    }
    free(branches);
    return !strand->trial->outcome;
}

static const struct {
    performer *perform;
    /* It only sends one rank a command, so the next such step need not wait for the answer. */
    bool pipelines;
} performers[STEP_KIND_COUNT] = {
    [STEP_SEND] = {perform_post, true},
    [STEP_RECV] = {perform_post, true},
    [STEP_PEEK] = {perform_post, false},
    [STEP_WRITE] = {perform_post, true},
    [STEP_READ] = {perform_post, true},
    [STEP_CANCEL] = {perform_cancel, false},
    [STEP_WAIT] = {perform_wait, false},
    [STEP_ALLOC] = {perform_alloc, false},
    [STEP_FREE] = {perform_free, false},
    [STEP_REMAP] = {perform_remap, false},
    [STEP_REGISTER] = {perform_register, false},
    [STEP_DEREGISTER] = {perform_deregister, false},
    [STEP_TUNE] = {perform_tune, false},
    [STEP_FLUSH] = {perform_flush, false},
    [STEP_PAUSE] = {perform_pause, false},
    [STEP_RESUME] = {perform_pause, false},
    [STEP_FREEZE] = {perform_freeze, false},
    [STEP_THAW] = {perform_freeze, false},
    [STEP_KILL] = {perform_kill, false},
    [STEP_CLOSE] = {perform_close, false},
    [STEP_RESTART] = {perform_restart, false},
    [STEP_REOPEN] = {perform_reopen, false},
    [STEP_FORK] = {perform_fork, false},
    [STEP_LINK] = {perform_link, false},
    [STEP_SLEEP] = {perform_sleep, false},
    [STEP_PINGPONG] = {perform_traffic, false},
    [STEP_STREAM] = {perform_traffic, false},
    [STEP_PATTERN] = {perform_pattern, false},
    [STEP_THRESHOLD] = {perform_threshold, false},
    [STEP_SAMPLE] = {perform_sample, false},
    [STEP_CHECK] = {perform_check, false},
    [STEP_REQUIRE] = {perform_check, false},
    [STEP_REPEAT] = {perform_repeat, false},
    [STEP_PARALLEL] = {perform_parallel, false},
};

/* The survey could not check the ranks that depend on results or on the provider. */
static bool check_ranks(struct strand *strand, const struct action *action)
{
    struct trial *trial = strand->trial;
    for (int field = FIELD_RANK; field <= FIELD_BETWEEN; field++) {
        uint64_t rank = action_number(action, field, 0);
        rank = field == FIELD_BETWEEN ? LARGER(rank, action->second_rank) : rank;
        if (rank >= trial->rank_count)
            return trial_refuse(trial, action_position(action, field),
                                "there is no rank %u: the case has %u", (unsigned)rank,
                                trial->rank_count);
    }
    return !action_has(action, FIELD_RANK) ||
           interpreter_check_state(strand, action, (int)action_number(action, FIELD_RANK, 0));
}

static bool follows_in_batch(const struct strand *strand, const struct action *action)
{
    return strand->may_pipeline && performers[action->step->kind].pipelines &&
           action_number(action, FIELD_RANK, 0) == (uint64_t)strand->outstanding_rank;
}

static bool perform(struct strand *strand, const struct action *action)
{
    const struct step *step = action->step;
    uint64_t time =
        action_number(action, step->kind == STEP_SLEEP ? FIELD_TIME : FIELD_DURATION, 0);
    if (time)
        strand->ends_ns = LARGER(strand->ends_ns, trial_running_ns(strand->trial) +
                                                      (int64_t)SMALLER(time, INT64_MAX / 4));
    strand->trial->position = strand->position = &step->position;
    strand->line = step->kind == STEP_PARALLEL ? 0 : step->position.line;
    strand->has_acted |= step->kind != STEP_REPEAT && step->kind != STEP_PARALLEL;
    bool ok = check_ranks(strand, action) && performers[step->kind].perform(strand, action);
    strand->line = 0;
    return ok;
}

static bool run_step(struct strand *strand, const struct step *step)
{
    struct trial *trial = strand->trial;
    if (step->uses_results && !strand_settle(strand))
        return false;
    struct scope scope = interpreter_scope(strand);
    struct action action;
    enum step_fate fate = STEP_RUNS;
    struct error error;
    if (!action_evaluate(step, &scope, &action, &fate, &error))
        return trial_reject(trial, &error);
    if (fate == STEP_IS_LEFT_OUT)
        return true;
    if (*action.unknown_variable)
        return trial_skip(trial, "$%s has no value here", action.unknown_variable);
    if (!follows_in_batch(strand, &action) && !strand_settle(strand))
        return false;
    return hand_await_turn(strand, step->position.line) && perform(strand, &action);
}

bool interpret(struct strand *strand, const struct step_list *steps)
{
    for (size_t i = 0; i < steps->count; i++)
        if (!run_step(strand, &steps->steps[i]))
            return false;
    return strand_settle(strand);
}
