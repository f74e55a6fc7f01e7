#include "interpreter.h"

#include "manual_control.h"
#include "steps.h"

/* About as long as a message takes to arrive at a rank that was asleep. */
#define MOST_JITTER_NS (200 * MICROSECOND)

static bool perform_sleep(struct branch *branch, const struct action *action)
{
    int64_t time = (int64_t)action_number(action, FIELD_TIME, 0);
    case_clock_allow(&branch->run->clock, time);
    return branch_sleep(branch, time);
}

static bool perform_check(struct branch *branch, const struct action *action)
{
    if (action_flag(action, FIELD_THAT))
        return true;
    struct scope scope = operand_scope(branch);
    const char *condition = action_text(action, FIELD_THAT);
    const char *because = action_text(action, FIELD_BECAUSE);
    struct phrase values = expression_variables_text(&scope, action->operands[FIELD_THAT].node);
    branch->run->notes.is_unlucky |= action_flag(action, FIELD_FLAKY);
    if (action->step->kind == STEP_REQUIRE)
        return because ? finding_skip(branch->run->finding, "%s", because)
                       : finding_skip(branch->run->finding, "requires %s%s%s", condition,
                                      *values.text ? ", but " : "", values.text);
    return finding_fail(
        branch->run->finding, FAILURE_WRONG_RESULT,
        (struct blame){branch->position, NONE, condition, *values.text ? values.text : "false"},
        "the check '%s' is false%s%s%s%s", condition, *values.text ? ": " : "", values.text,
        because ? "; " : "", because ? because : "");
}

static bool perform_repeat(struct branch *branch, const struct action *action)
{
    struct case_run *run = branch->run;
    struct loop_variable variable = {.outer = branch->loops, .name = action_text(action, FIELD_AS)};
    int64_t duration = (int64_t)action_number(action, FIELD_DURATION, 0);
    int64_t start = case_clock_running_ns(&run->clock);
    bool pipelined = branch->may_pipeline;
    case_clock_allow(&run->clock, duration);
    branch->loops = variable.name ? &variable : variable.outer;
    branch->may_pipeline = true;
    bool ok = true;
    for (uint64_t round = 0; ok && round < action_number(action, FIELD_TIMES, UINT64_MAX) &&
                             (!duration || case_clock_running_ns(&run->clock) - start < duration);
         round++) {
        variable.value = value_integer(round);
        int64_t round_start = run->clock.now_ns;
        ok = interpret(branch, &action->step->branches[0]);
        case_clock_allow(&run->clock,
                         run->clock.now_ns - round_start); /* a long loop is no stuck one */
        /* Steps that never wait must not keep the agent from its other work. */
        if (ok && clock_now_ns() - run->clock.last_real_ns > MILLISECOND) {
            run->clock.wake_ns = 0;
            ok = branch_yield(branch);
        }
    }
    branch->may_pipeline = pipelined;
    branch->loops = variable.outer;
    return ok;
}

static void run_branch(struct branch *branch)
{
    interpret(branch, branch->argument);
}

/* Knuth's 64-bit linear congruential generator, whose high bits are the good ones. */
static int64_t next_jitter(struct case_run *run)
{
    run->random_state =
        run->random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int64_t)(run->random_state >> 33) % MOST_JITTER_NS;
}

static bool is_only_streams(const struct step *parallel)
{
    for (size_t i = 0; i < parallel->branch_count; i++)
        if (parallel->branches[i].count != 1 || parallel->branches[i].steps->kind != STEP_STREAM)
            return false;
    return true;
}

static bool perform_parallel(struct branch *branch, const struct action *action)
{
    size_t count = action->step->branch_count;
    struct branch **branches = allocate(count, sizeof *branches);
    for (size_t i = 0; i < count; i++) {
        branches[i] = branch_create(branch->run, run_branch, &action->step->branches[i]);
        branches[i]->loops = branch->loops;
        branches[i]->may_pipeline = true;
        branches[i]->keeps_step = branch->keeps_step || !is_only_streams(action->step);
        branches[i]->jitter_ns = next_jitter(branch->run);
    }
    /* After a verdict this goes round until every branch has unwound. */
    for (bool any_left = true; any_left;) {
        any_left = false;
        for (size_t i = 0; i < count; i++)
            any_left |= branch_resume(branches[i]);
        if (any_left)
            branch_yield(branch);
    }
    for (size_t i = 0; i < count; i++) {
        branch->has_acted |= branches[i]->has_acted;
        branch_free(branches[i]);
    }
    free(branches);
    return !branch->run->finding->verdict;
}

static performer *performer_of(enum step_kind kind)
{
    switch (kind) {
        // clang-format off
    POSTING_STEPS(STEP_AS_CASE)
        return perform_post;
    // clang-format on
    case STEP_CANCEL:
        return perform_cancel;
    case STEP_WAIT:
        return perform_wait;
    case STEP_ALLOC:
        return perform_alloc;
    case STEP_FREE:
        return perform_free;
    case STEP_REMAP:
        return perform_remap;
    case STEP_REGISTER:
        return perform_register;
    case STEP_DEREGISTER:
        return perform_deregister;
    case STEP_TUNE:
        return perform_tune;
    case STEP_FLUSH:
        return perform_flush;
    case STEP_PAUSE:
    case STEP_RESUME:
        return perform_pause;
    case STEP_FREEZE:
    case STEP_THAW:
        return perform_freeze;
    case STEP_KILL:
        return perform_kill;
    case STEP_CLOSE:
        return perform_close;
    case STEP_RESTART:
        return perform_restart;
    case STEP_REOPEN:
        return perform_reopen;
    case STEP_FORK:
        return perform_fork;
    case STEP_LINK:
        return perform_link;
    case STEP_SLEEP:
        return perform_sleep;
    case STEP_PINGPONG:
    case STEP_STREAM:
        return perform_traffic;
    case STEP_PATTERN:
        return perform_pattern;
    case STEP_THRESHOLD:
        return perform_threshold;
    case STEP_SAMPLE:
        return perform_sample;
    case STEP_CHECK:
    case STEP_REQUIRE:
        return perform_check;
    case STEP_REPEAT:
        return perform_repeat;
    case STEP_PARALLEL:
        return perform_parallel;
    }
    abort();
}

/* The survey could not check the ranks that depend on results or on the provider. */
static bool check_ranks(struct branch *branch, const struct action *action)
{
    struct case_run *run = branch->run;
    for (int field = FIELD_RANK; field <= FIELD_BETWEEN; field++) {
        uint64_t rank = action_number(action, field, 0);
        rank = field == FIELD_BETWEEN ? LARGER(rank, action->second_rank) : rank;
        if (rank >= run->model->rank_count)
            return finding_refuse(run->finding, action_position(action, field),
                                  "there is no rank %u: the case has %u", (unsigned)rank,
                                  run->model->rank_count);
    }
    return !action_has(action, FIELD_RANK) ||
           operand_check_state(branch, action, (int)action_number(action, FIELD_RANK, 0));
}

/* A step that only sends its rank a command need not wait for the answer to the one before. */
static bool follows_in_batch(const struct branch *branch, const struct action *action)
{
    return branch->may_pipeline && step_posts(action->step->kind) &&
           action->step->kind != STEP_PEEK &&
           action_number(action, FIELD_RANK, 0) == (uint64_t)branch->outstanding_rank;
}

static bool perform(struct branch *branch, const struct action *action)
{
    const struct step *step = action->step;
    uint64_t time =
        action_number(action, step->kind == STEP_SLEEP ? FIELD_TIME : FIELD_DURATION, 0);
    if (time)
        branch->ends_ns = LARGER(branch->ends_ns, case_clock_running_ns(&branch->run->clock) +
                                                      (int64_t)SMALLER(time, INT64_MAX / 4));
    branch->run->position = branch->position = &step->position;
    branch->line = step->kind == STEP_PARALLEL ? 0 : step->position.line;
    branch->has_acted |= step->kind != STEP_REPEAT && step->kind != STEP_PARALLEL;
    bool ok = check_ranks(branch, action) && performer_of(step->kind)(branch, action);
    branch->line = 0;
    return ok;
}

static bool run_step(struct branch *branch, const struct step *step)
{
    struct case_run *run = branch->run;
    if (step->uses_results && !branch_settle(branch))
        return false;
    struct scope scope = operand_scope(branch);
    struct action action;
    enum step_fate fate = STEP_RUNS;
    struct error error;
    if (!action_evaluate(step, &scope, &action, &fate, &error))
        return finding_reject(run->finding, &error);
    if (fate == STEP_IS_LEFT_OUT)
        return true;
    if (*action.unknown_variable)
        return finding_skip(run->finding, "$%s has no value here", action.unknown_variable);
    if (!follows_in_batch(branch, &action) && !branch_settle(branch))
        return false;
    return manual_await_turn(branch, step->position.line) && perform(branch, &action);
}

bool interpret(struct branch *branch, const struct step_list *steps)
{
    for (size_t i = 0; i < steps->count; i++)
        if (!run_step(branch, &steps->steps[i]))
            return false;
    return branch_settle(branch);
}
