/* The oracle's core: it passes each step to its rule, and takes back what is refused. */
#include "oracle.h"

enum {
    /* Filling and checking more would take longer than starting the next scenario. */
    MOST_PLAN_BYTES = 24 * 1024 * 1024
};

bool oracle_start(struct oracle *oracle, const struct plan *plan, const struct limits *limits,
                  const struct triggers *avoided, struct script *script)
{
    *oracle = (struct oracle){limits, avoided, script, .traits = plan->options};
    for (size_t rank = 0; rank < MOST_PLAN_RANKS; rank++)
        inbox_init(&oracle->inboxes[rank]);
    script->ranks = plan->ranks;
    script->count = 0;
    return !triggers_match(avoided, oracle->traits);
}

const struct plan_step *oracle_referent(const struct oracle *oracle, const struct plan_step *step,
                                        enum field field, uint64_t set)
{
    return step_has(step, field) && set & BIT(step->values[field])
               ? oracle->steps[step->values[field]]
               : NULL;
}

/* The oracle must know what the step refers to. */
static uint32_t actor_of(const struct oracle *oracle, const struct plan_step *step)
{
    while (!step_has(step, FIELD_RANK))
        step = oracle->steps[step_has(step, FIELD_FOR)
                                 ? (uint64_t)__builtin_ctzll(step->values[FIELD_FOR])
                             : step_has(step, FIELD_BUFFER) ? step->values[FIELD_BUFFER]
                                                            : step->values[FIELD_REGION]];
    return (uint32_t)step->values[FIELD_RANK];
}

uint32_t oracle_rank_of(const struct oracle *oracle, uint32_t name)
{
    return actor_of(oracle, oracle->steps[name]);
}

int32_t oracle_peer_of(const struct oracle *oracle, uint32_t name)
{
    const struct plan_step *step = oracle->steps[name];
    if (step_has(step, FIELD_CLAIM))
        step = oracle->steps[step->values[FIELD_CLAIM]];
    if (step_has(step, FIELD_REGION))
        return (int32_t)oracle_rank_of(oracle, step->values[FIELD_REGION]);
    return step_has(step, FIELD_TO)     ? (int32_t)step->values[FIELD_TO]
           : step_has(step, FIELD_FROM) ? (int32_t)step->values[FIELD_FROM]
                                        : ANY_PEER;
}

bool oracle_is_running(const struct oracle *oracle, uint32_t rank)
{
    return !oracle->states[rank] && !((oracle->half_paused | oracle->disabled) & BIT(rank));
}

uint64_t oracle_stalled(const struct oracle *oracle, uint32_t rank)
{
    uint64_t stalled = oracle_is_running(oracle, rank) ? 0 : UINT64_MAX;
    for (uint32_t source = 0; source < oracle->script->ranks; source++)
        stalled |= oracle_is_running(oracle, source) ? 0 : oracle->inboxes[rank].sent_by[source];
    return stalled;
}

/* What becomes of a longer message, or of an empty one in a buffer that any other would release,
 * is the provider's choice. */
static bool multi_buffers_are_foreseeable(const struct oracle *oracle)
{
    EACH_BIT(name, oracle->operations & ~oracle->abandoned) {
        if (!step_has(oracle->steps[name], FIELD_MULTI))
            continue;
        const struct inbox *inbox = &oracle->inboxes[oracle_rank_of(oracle, name)];
        uint64_t partners = inbox_partners(inbox, oracle->slots[name]);
        if (partners & inbox_longer_than(inbox, MULTI_MIN_FREE) ||
            (!(inbox->never_full & oracle->slots[name]) && partners & ~inbox_longer_than(inbox, 0)))
            return false;
    }
    return true;
}

bool oracle_foresee(struct oracle *oracle)
{
    for (uint32_t rank = 0; rank < oracle->script->ranks; rank++) {
        struct inbox *inbox = &oracle->inboxes[rank];
        if (!inbox_foresee(inbox, oracle_stalled(oracle, rank)))
            return false;
        uint64_t truncated = inbox_truncated(inbox, UINT64_MAX);
        oracle_note(oracle, truncated, TRAIT_TRUNCATION);
        oracle_note(oracle,
                    truncated & inbox_longer_than(inbox, oracle->limits->endpoint.inject_size),
                    TRAIT_LONG_TRUNCATION);
    }
    return multi_buffers_are_foreseeable(oracle);
}

static bool has_valid_references(const struct oracle *oracle, const struct plan_step *step)
{
    EACH_BIT(field, step->given) {
        const struct field_spec *spec = &field_specs[field];
        uint64_t value = step->values[field];
        if ((spec->type == TYPE_RANK && value >= oracle->script->ranks) ||
            (spec->type == TYPE_REFERENCE &&
             !(oracle->steps[value] && spec->refers_to & STEP_BIT(oracle->steps[value]->kind))) ||
            (spec->type == TYPE_REFERENCES && value & ~oracle->operations))
            return false;
    }
    return true;
}

/* The language allows more, but the oracle could not follow it. */
static bool has_consistent_fields(const struct plan_step *step)
{
    static const struct {
        enum field field;
        uint64_t needs;
        uint64_t excludes;
    } rules[] = {
        {FIELD_IGNORE, BIT(FIELD_TAG), 0},
        {FIELD_INJECT, 0, BIT(FIELD_BUFFER)},
        {FIELD_CLAIM, 0, BIT(FIELD_COUNT) | BIT(FIELD_TAG) | BIT(FIELD_FROM)},
        {FIELD_MULTI, BIT(FIELD_MIN_FREE),
         BIT(FIELD_TAG) | BIT(FIELD_IOV) | BIT(FIELD_COUNT) | BIT(FIELD_BUFFER)},
        {FIELD_MIN_FREE, BIT(FIELD_MULTI), 0},
        {FIELD_DISCARD, BIT(FIELD_CLAIM), 0},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (step_has(step, rules[i].field) &&
            (~step->given & rules[i].needs || step->given & rules[i].excludes))
            return false;
    return true;
}

static bool is_possible(const struct oracle *oracle, const struct plan_step *step)
{
    if (oracle->steps[step->name] || !has_valid_references(oracle, step) ||
        !has_consistent_fields(step) ||
        (step_posts(step->kind) && !step_can_be_posted(step, oracle->limits)))
        return false;
    if (step->kind == STEP_SLEEP)
        return true;
    uint32_t rank = actor_of(oracle, step);
    return !(oracle->states[rank] & step_specs[step->kind].illegal_in) &&
           !(oracle->disabled & BIT(rank));
}

static bool follow_post(struct oracle *oracle, struct plan_step *step)
{
    switch (operation_row(step_specs[step->kind].operation)->matching) {
    case MATCHED_AS_MESSAGE:
        return oracle_send(oracle, step);
    case MATCHED_AS_RECEIVE:
        return step_peeks(step) ? oracle_peek(oracle, step) : oracle_receive(oracle, step);
    case NOT_MATCHED:
        break;
    }
    return oracle_access(oracle, step);
}

/* A kind of step that has no rule is refused. */
static bool follow_rule(struct oracle *oracle, const struct plan_step *step)
{
    static oracle_rule *const rules[STEP_KIND_COUNT] = {
        [STEP_CANCEL] = oracle_cancel,     [STEP_WAIT] = oracle_wait,
        [STEP_ALLOC] = oracle_alloc,       [STEP_REMAP] = oracle_remap,
        [STEP_REGISTER] = oracle_register, [STEP_DEREGISTER] = oracle_deregister,
        [STEP_PAUSE] = oracle_halt,        [STEP_RESUME] = oracle_continue,
        [STEP_FREEZE] = oracle_halt,       [STEP_THAW] = oracle_continue,
        [STEP_KILL] = oracle_lose,         [STEP_CLOSE] = oracle_lose,
        [STEP_RESTART] = oracle_return,    [STEP_REOPEN] = oracle_return,
    };
    struct plan_step *line = &oracle->script->lines[oracle->script->count++];
    *line = *step;
    oracle->steps[step->name] = line;
    step_add_traits(step, oracle->limits, &oracle->traits);
    oracle_rule *rule = step_posts(step->kind) ? follow_post : rules[step->kind];
    oracle->bytes += step->values[FIELD_SIZE] * step_count(step);
    return oracle->bytes <= MOST_PLAN_BYTES &&
           (step->kind == STEP_SLEEP || (rule && rule(oracle, line))) && oracle_foresee(oracle) &&
           !triggers_match(oracle->avoided, oracle->traits);
}

bool oracle_apply(struct oracle *oracle, const struct plan_step *step)
{
    if (!is_possible(oracle, step))
        return false;
    struct oracle before = *oracle;
    size_t count = oracle->script->count;
    if (follow_rule(oracle, step))
        return true;
    *oracle = before;
    oracle->script->count = count;
    return false;
}

bool oracle_write_script(struct plan *plan, const struct limits *limits,
                         const struct triggers *avoided, struct script *script)
{
    struct oracle oracle;
    if (!oracle_start(&oracle, plan, limits, avoided, script))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < plan->count; i++)
        if (oracle_apply(&oracle, &plan->steps[i]))
            plan->steps[kept++] = plan->steps[i];
    plan->count = kept;
    return oracle_finish(&oracle);
}
