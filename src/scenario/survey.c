/* The walk of a dry run, and what it learns about the needs of a case. */
#include "surveyor.h"

#include "fabdiag/scenario/lowering.h"

#include "fabdiag/scenario/pattern.h"

#include <string.h>

enum {
    /* Over all the cases of a scenario, so that checking stays quick. */
    UNROLLED_STEPS = 100000,
    BYTES_PER_STEP = 256, /* a longer one counts as several */
};

static void note_pair(struct surveyor *surveyor, int a, int b)
{
    if (a == UNKNOWN_RANK || b == UNKNOWN_RANK) {
        surveyor->survey->all_pairs = true;
        return;
    }
    struct rank_pair pair = {SMALLER(a, b), LARGER(a, b)};
    if (surveyor->survey->pairs.count &&
        !memcmp(&pair, &surveyor->survey->pairs.items[surveyor->survey->pairs.count - 1],
                sizeof pair))
        return; /* the common case, without making a key */
    struct phrase key = phrase("%u %u", pair.low, pair.high);
    if (json_object_get(surveyor->pairs_seen, key.text))
        return;
    json_object_set_new(surveyor->pairs_seen, key.text, json_true());
    ARRAY_PUSH(surveyor->survey->pairs, pair);
}

static void note_pattern(struct surveyor *surveyor, const struct action *action)
{
    struct route_list routes = {0};
    surveyor->survey->all_pairs |=
        action_number(action, FIELD_SHAPE, SHAPE_ALL_TO_ALL) == SHAPE_ALL_TO_ALL ||
        (action_has(action, FIELD_GROUPS) && !action_knows(action, FIELD_GROUPS));
    if (!surveyor->survey->all_pairs)
        pattern_routes(action, surveyor->ranks, &routes);
    ARRAY_EACH(route, routes.all)
        note_pair(surveyor, route->from, route->to);
    surveyor->steps_left -= SMALLER(surveyor->steps_left, routes.all.count);
    free(routes.all.items);
}

static void note_peers(struct surveyor *surveyor, const struct action *action, int actor)
{
    if (action->step->kind == STEP_PATTERN)
        note_pattern(surveyor, action);
    for (int field = FIELD_TO; field <= FIELD_FROM; field++)
        if (action_has(action, field))
            note_pair(surveyor, actor, (int)action_number(action, field, (uint64_t)UNKNOWN_RANK));
    if (action_has(action, FIELD_BETWEEN))
        note_pair(surveyor, actor, (int)action->second_rank);
    if (action_has(action, FIELD_REGION) && action->step->kind != STEP_DEREGISTER)
        note_pair(surveyor, actor, symbol_named_by(surveyor, action, FIELD_REGION)->rank);
}

/* A flag whose value is not known yet might turn out true. */
static bool may_be_set(const struct action *action, enum field field)
{
    return action_has(action, field) && action_number(action, field, true);
}

static uint32_t capabilities_of(const struct action *action)
{
    static const uint32_t by_step[STEP_KIND_COUNT] = {
        [STEP_REGISTER] = CAPABILITY_RMA,     [STEP_PINGPONG] = CAPABILITY_TAGGED,
        [STEP_STREAM] = CAPABILITY_TAGGED,    [STEP_PATTERN] = CAPABILITY_TAGGED,
        [STEP_THRESHOLD] = CAPABILITY_TAGGED,
    };
    enum step_kind kind = action->step->kind;
    const struct operation_row *row =
        step_posts(kind) ? operation_row(lower_operation_kind(action)) : NULL;
    uint32_t capabilities = row ? row->capabilities : by_step[kind];
    if (row && row->matching)
        capabilities |= action_has(action, FIELD_TAG) || action_has(action, FIELD_CLAIM)
                            ? CAPABILITY_TAGGED
                            : CAPABILITY_MESSAGES;
    return capabilities | (action_has(action, FIELD_FROM) ? CAPABILITY_DIRECTED : 0) |
           (action_has(action, FIELD_DATA) ? CAPABILITY_CQ_DATA : 0) |
           (may_be_set(action, FIELD_MULTI) ? CAPABILITY_MULTI_RECEIVE : 0) |
           (may_be_set(action, FIELD_BLOCK) ? CAPABILITY_BLOCKING : 0) |
           (may_be_set(action, FIELD_STREAM_VIA) ? CAPABILITY_RMA : 0) |
           (action_has(action, FIELD_THREADS) && action_number(action, FIELD_THREADS, 2) > 1
                ? CAPABILITY_THREADS
                : 0);
}

/* The provider is told of device memory only if it is to see some, and knowingly. */
static uint32_t device_capabilities_of(const struct surveyor *surveyor, const struct action *action)
{
    enum step_kind kind = action->step->kind;
    if (action_number(action, FIELD_KIND, MEMORY_MMAP) == MEMORY_DEVICE)
        return CAPABILITY_GPU |
               (kind == STEP_ALLOC || action_flag(action, FIELD_BOUNCE) ? 0
                                                                        : CAPABILITY_DEVICE_MEMORY);
    const struct symbol *buffer = step_posts(kind) || kind == STEP_REGISTER
                                      ? symbol_named_by(surveyor, action, FIELD_BUFFER)
                                      : NULL;
    return buffer && buffer->memory == MEMORY_DEVICE && action_number(action, FIELD_REGISTER, true)
               ? CAPABILITY_DEVICE_MEMORY
               : 0;
}

static bool note_cost(struct surveyor *surveyor, const struct action *action)
{
    struct survey *survey = surveyor->survey;
    enum step_kind kind = action->step->kind;
    bool posts = step_posts(kind);
    double count = posts ? (double)action_number(action, FIELD_COUNT, 1) : 1;
    survey->cuts_links |= kind == STEP_LINK;
    survey->measures |= (kind == STEP_PINGPONG || kind == STEP_STREAM || kind == STEP_PATTERN) &&
                        action_has(action, FIELD_ID) && !action_has(action, FIELD_RECOVER);
    if (surveyor->conditional)
        return true;
    double bytes = count * (double)action_number(action, FIELD_SIZE, 0);
    if (!action_has(action, FIELD_BUFFER) && !action_has(action, FIELD_CHUNK) &&
        bytes > survey->most_bytes) {
        survey->most_bytes = bytes;
        survey->most_bytes_position = action->step->position;
    }
    surveyor->operations += posts ? count * surveyor->rounds : 0;
    return surveyor->operations <= MAX_OPERATIONS ||
           error_at(surveyor->error, action->step->position,
                    "the case exceeds the limit of 10 million operations");
}

static bool walk_list(struct surveyor *surveyor, const struct step_list *list);

static bool walk_round(struct surveyor *surveyor, const struct action *repeat, struct value round,
                       double weight)
{
    const struct step_list *body = &repeat->step->branches[0];
    struct loop_variable variable = {surveyor->scope.loops, action_text(repeat, FIELD_AS), round};
    double rounds = surveyor->rounds;
    surveyor->scope.loops = variable.name ? &variable : variable.outer;
    surveyor->rounds *= weight;
    bool ok = walk_list(surveyor, body);
    surveyor->rounds = rounds;
    surveyor->scope.loops = variable.outer;
    symbols_leave(surveyor, body);
    return ok;
}

static bool check_loop_variable(struct surveyor *surveyor, const struct action *action)
{
    const char *name = action_text(action, FIELD_AS);
    if (!name)
        return true;
    bool taken = text_index(built_in_variables, name) >= 0;
    for (size_t i = 0; i < surveyor->scope.binding_count; i++)
        taken |= text_equal(surveyor->scope.bindings[i].name, name);
    return (expression_is_variable_name(name) && !taken) ||
           error_at(surveyor->error, *action_position(action, FIELD_AS),
                    "'as' needs a new name of letters, digits and '_', not '%s'", name);
}

/* Unrolls while that can tell something new; one round with an unknown count stands for the rest.
 */
static bool walk_repeat(struct surveyor *surveyor, const struct action *action)
{
    if (!check_loop_variable(surveyor, action))
        return false;
    uint64_t times = action_number(action, FIELD_TIMES, 0);
    uint64_t unrolled = action_has(action, FIELD_AS) ? times : SMALLER(times, 2);
    uint64_t round = 0;
    for (; round < unrolled && surveyor->steps_left; round++)
        if (!walk_round(surveyor, action, value_integer(round), 1))
            return false;
    if (action_knows(action, FIELD_TIMES) && round == times)
        return true;
    surveyor->conditional |= !action_knows(action, FIELD_TIMES);
    return walk_round(surveyor, action, value_unknown("round"), (double)(times - round));
}

static bool walk_parallel(struct surveyor *surveyor, const struct step *step)
{
    bool ok = true;
    for (size_t i = 0; ok && i < step->branch_count; i++) {
        if (step->branch_count > 1)
            legality_forget(surveyor);
        ok = walk_list(surveyor, &step->branches[i]);
    }
    legality_forget(surveyor);
    return ok;
}

static bool walk_action(struct surveyor *surveyor, const struct action *action)
{
    if (action->step->kind == STEP_REPEAT)
        return walk_repeat(surveyor, action);
    if (action->step->kind == STEP_PARALLEL)
        return walk_parallel(surveyor, action->step);
    if (!symbols_check_references(surveyor, action) || !legality_check(surveyor, action) ||
        !note_cost(surveyor, action))
        return false;
    int actor = legality_actor(surveyor, action);
    note_peers(surveyor, action, actor);
    surveyor->survey->capabilities |=
        capabilities_of(action) | device_capabilities_of(surveyor, action);
    return symbols_define(surveyor, action, actor);
}

static bool walk_list(struct surveyor *surveyor, const struct step_list *list)
{
    bool conditional = surveyor->conditional;
    for (size_t i = 0; i < list->count; i++) {
        struct action action;
        enum step_fate fate = STEP_RUNS;
        surveyor->steps_left -=
            SMALLER(surveyor->steps_left, 1 + list->steps[i].text_bytes / BYTES_PER_STEP);
        if (!action_evaluate(&list->steps[i], &surveyor->scope, &action, &fate, surveyor->error))
            return false;
        surveyor->conditional = conditional || fate == STEP_MAY_RUN;
        if (fate != STEP_IS_LEFT_OUT && !walk_action(surveyor, &action))
            return false;
    }
    surveyor->conditional = conditional;
    return true;
}

bool survey_case(const struct scenario_case *point, const struct setup *setup, uint32_t ranks,
                 struct survey *survey, struct error *error)
{
    *survey = (struct survey){
        .capabilities = setup->needs & NEED_MANUAL_PROGRESS ? CAPABILITY_MANUAL_PROGRESS : 0};
    struct surveyor surveyor = {
        .survey = survey,
        .setup = setup,
        .ranks = ranks,
        .scope = scenario_case_scope(point),
        .error = error,
        .symbol_numbers = json_object(),
        .pairs_seen = json_object(),
        .rounds = 1,
        .steps_left = UNROLLED_STEPS / point->scenario->case_count,
    };
    surveyor.scope.look_up = symbols_look_up;
    surveyor.scope.context = &surveyor;
    bool ok = walk_list(&surveyor, &point->scenario->steps);
    if (!ok && point->scenario->case_count > 1)
        text_append(error->text, sizeof error->text, " (in the case %s)", point->id);
    json_decref(surveyor.symbol_numbers);
    json_decref(surveyor.pairs_seen);
    free(surveyor.symbols.items);
    free(surveyor.holds.items);
    free(surveyor.rank_states.items);
    return ok;
}

void survey_clear(struct survey *survey)
{
    free(survey->pairs.items);
    *survey = (struct survey){0};
}

bool survey_check(const struct scenario_case *point, struct survey *survey, struct error *error)
{
    struct setup setup;
    *survey = (struct survey){0};
    bool ok = setup_evaluate(point, NULL, &setup, error) &&
              survey_case(point, &setup, setup.ranks, survey, error);
    setup_clear(&setup);
    return ok;
}
