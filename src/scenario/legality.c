/* libfabric's rules for applications, as far as a dry run can tell that a scenario breaks them. */
#include "surveyor.h"

#include <inttypes.h>

static int known_rank(const struct action *action, enum field field)
{
    return (int)action_number(action, field, (uint64_t)UNKNOWN_RANK);
}

int legality_actor(const struct surveyor *surveyor, const struct action *action)
{
    if (action_has(action, FIELD_RANK) || action_has(action, FIELD_BETWEEN))
        return known_rank(action, action_has(action, FIELD_RANK) ? FIELD_RANK : FIELD_BETWEEN);
    const struct symbol *owner = symbol_named_by(
        surveyor, action, action_has(action, FIELD_BUFFER) ? FIELD_BUFFER : FIELD_REGION);
    return owner ? owner->rank : UNKNOWN_RANK;
}

static bool share_process(const struct surveyor *surveyor, int a, int b)
{
    int size = (int)surveyor->setup->ranks_per_process;
    return a != UNKNOWN_RANK && b != UNKNOWN_RANK && a / size == b / size;
}

static unsigned *state_of(struct surveyor *surveyor, int rank)
{
    surveyor->rank_states.count = LARGER(surveyor->rank_states.count, (size_t)rank + 1);
    ARRAY_RESERVE(surveyor->rank_states, surveyor->rank_states.count);
    return &surveyor->rank_states.items[rank];
}

void legality_forget(struct surveyor *surveyor)
{
    ARRAY_EACH(state, surveyor->rank_states)
        *state = 0;
    surveyor->holds.count = 0;
}

static bool check_rank_numbers(struct surveyor *surveyor, const struct action *action)
{
    for (int field = FIELD_RANK; field <= FIELD_BETWEEN; field++) {
        if (!action_knows(action, field))
            continue;
        uint64_t rank = action_number(action, field, 0);
        rank = field == FIELD_BETWEEN ? LARGER(rank, action->second_rank) : rank;
        if (surveyor->setup->ranks != RANKS_ALL && rank >= surveyor->ranks)
            return error_at(surveyor->error, *action_position(action, field),
                            "there is no rank %" PRIu64 ": the scenario has %" PRIu32
                            ", counted from 0 (see the key 'ranks')",
                            rank, surveyor->ranks);
        surveyor->survey->ranks_named = LARGER(surveyor->survey->ranks_named, rank + 1);
    }
    return true;
}

static bool check_state(struct surveyor *surveyor, const struct action *action, int rank)
{
    const struct step_spec *spec = &step_specs[action->step->kind];
    return rank == UNKNOWN_RANK || surveyor->conditional ||
           legality_check_state(spec->name, spec->illegal_in, rank, *state_of(surveyor, rank),
                                &action->step->position, surveyor->error);
}

static void drop_holds(struct surveyor *surveyor, const char *holder, int rank)
{
    for (size_t i = surveyor->holds.count; i-- > 0;) {
        const struct hold *hold = &surveyor->holds.items[i];
        if (holder ? text_equal(hold->holder, holder) : hold->rank == rank)
            ARRAY_REMOVE(surveyor->holds, i);
    }
}

static void change_states(struct surveyor *surveyor, const struct action *action, int actor)
{
    const struct step_spec *spec = &step_specs[action->step->kind];
    if (!spec->enters && !spec->leaves)
        return;
    if (actor == UNKNOWN_RANK) {
        legality_forget(surveyor);
        return;
    }
    int span = spec->acts_on_process ? (int)surveyor->setup->ranks_per_process : 1;
    bool ends_endpoint = (spec->enters | spec->leaves) & RANK_CLOSED;
    for (int rank = actor - actor % span; rank < actor - actor % span + span; rank++) {
        unsigned *state = state_of(surveyor, rank);
        *state = action_next_state(action, *state) & (surveyor->conditional ? *state : ~0U);
        if (ends_endpoint)
            drop_holds(surveyor, NULL, rank);
    }
    if (ends_endpoint && spec->acts_on_process && !surveyor->conditional) {
        ARRAY_EACH(symbol, surveyor->symbols)
            symbol->released |= share_process(surveyor, symbol->rank, actor);
    }
}

static bool check_targets(struct surveyor *surveyor, const struct action *action)
{
    bool waits = action->step->kind == STEP_WAIT;
    for (size_t i = 0; i < node_length(action->operands[FIELD_FOR].node); i++) {
        struct symbol *symbol = symbol_in_list(surveyor, action, i);
        if (!(waits && symbol->settled) && !check_state(surveyor, action, symbol->rank))
            return false;
        enum field judged = action_has(action, FIELD_MESSAGE) ? FIELD_MESSAGE : FIELD_LEN;
        if (action_has(action, judged) && symbol->step->kind != STEP_RECV &&
            symbol->step->kind != STEP_PEEK)
            return error_at(surveyor->error, *action_position(action, judged),
                            "'%s' is about receives, and '%s' is none", field_specs[judged].name,
                            symbol->name);
        if (action_has(action, FIELD_MESSAGES) && !symbol->is_multi)
            return error_at(surveyor->error, *action_position(action, FIELD_MESSAGES),
                            "'messages' is about multi-receive buffers, and '%s' is none",
                            symbol->name);
        if (waits) {
            symbol->settled = true;
            drop_holds(surveyor, symbol->name, UNKNOWN_RANK);
        }
    }
    return true;
}

static bool check_unheld(struct surveyor *surveyor, const struct action *action,
                         const struct symbol *buffer)
{
    ARRAY_EACH(hold, surveyor->holds) {
        if (!text_equal(hold->buffer, buffer->name) || surveyor->conditional)
            continue;
        bool registered = hold->step->kind == STEP_REGISTER;
        return error_at(surveyor->error, action->step->position,
                        "cannot %s '%s' while the %s at line %d uses it; %s first",
                        step_specs[action->step->kind].name, buffer->name,
                        step_specs[hold->step->kind].name, hold->step->position.line,
                        registered ? "deregister it" : "wait for that");
    }
    return true;
}

static bool check_remap(struct surveyor *surveyor, const struct action *action,
                        const struct symbol *buffer)
{
    enum remap_method how = action_number(action, FIELD_HOW, REMAP_MUNMAP);
    bool needs_heap = how == REMAP_MALLOC || how == REMAP_BRK;
    bool is_partial = action_has(action, FIELD_AT) || action_has(action, FIELD_SIZE);
    surveyor->survey->uses_break |= how == REMAP_BRK;
    if (buffer->memory == MEMORY_DEVICE && how != REMAP_MALLOC)
        return error_at(surveyor->error, *action_position(action, FIELD_HOW),
                        "only 'malloc' can replace a buffer of kind device");
    if ((needs_heap && buffer->memory != MEMORY_HEAP && buffer->memory != MEMORY_DEVICE) ||
        (how == REMAP_HOLE_PUNCH && buffer->memory != MEMORY_MEMFD))
        return error_at(surveyor->error, *action_position(action, FIELD_HOW),
                        "'%s' needs a buffer of kind %s", action_text(action, FIELD_HOW),
                        needs_heap ? "heap" : "memfd");
    if (needs_heap && is_partial)
        return error_at(surveyor->error, *action_position(action, FIELD_HOW),
                        "'%s' replaces the whole buffer, so it takes no 'at' or 'size'",
                        action_text(action, FIELD_HOW));
    return is_partial || check_unheld(surveyor, action, buffer);
}

static bool check_buffer_use(struct surveyor *surveyor, const struct action *action,
                             const struct symbol *buffer, int actor)
{
    const struct position *position = action_position(action, FIELD_BUFFER);
    if (buffer->released && !surveyor->conditional)
        return error_at(surveyor->error, *position,
                        "the buffer '%s' has been freed, or its process has ended", buffer->name);
    if (actor != UNKNOWN_RANK && buffer->rank != UNKNOWN_RANK &&
        !share_process(surveyor, actor, buffer->rank))
        return error_at(surveyor->error, *position,
                        "the buffer '%s' belongs to rank %d, which is in another process than %d",
                        buffer->name, buffer->rank, actor);
    struct memory_range range = {.at = action_number(action, FIELD_AT, 0),
                                 .size = action_number(action, FIELD_SIZE, 0)};
    return !buffer->size_known ||
           legality_check_range(range, buffer->name, buffer->size, position, surveyor->error);
}

static bool check_buffer(struct surveyor *surveyor, const struct action *action, int actor)
{
    struct symbol *buffer = symbol_named_by(surveyor, action, FIELD_BUFFER);
    if (!buffer)
        return true;
    if (!check_buffer_use(surveyor, action, buffer, actor))
        return false;
    if (action->step->kind == STEP_REMAP)
        return check_remap(surveyor, action, buffer);
    if (action->step->kind == STEP_FREE) {
        buffer->released = !surveyor->conditional;
        return check_unheld(surveyor, action, buffer);
    }
    bool surely_holds = !surveyor->conditional && !action_has(action, FIELD_INJECT) &&
                        !action_has(action, FIELD_EXPECT) &&
                        (!action_has(action, FIELD_COUNT) || action_number(action, FIELD_COUNT, 0));
    if (surely_holds)
        ARRAY_PUSH(surveyor->holds,
                   (struct hold){buffer->name, action_text(action, FIELD_ID), action->step, actor});
    return true;
}

static bool check_deregister(struct surveyor *surveyor, const struct action *action)
{
    struct symbol *region = symbol_named_by(surveyor, action, FIELD_REGION);
    if (region->released && !surveyor->conditional)
        return error_at(surveyor->error, action->step->position, "'%s' is no longer registered",
                        region->name);
    region->released = !surveyor->conditional;
    drop_holds(surveyor, region->name, UNKNOWN_RANK);
    return true;
}

static bool check_claim(struct surveyor *surveyor, const struct action *action, int actor)
{
    const struct symbol *peek = symbol_named_by(surveyor, action, FIELD_CLAIM);
    return !peek ||
           (peek->claims &&
            (peek->rank == actor || peek->rank == UNKNOWN_RANK || actor == UNKNOWN_RANK)) ||
           error_at(surveyor->error, *action_position(action, FIELD_CLAIM),
                    "'%s' must be a peek of the same rank, with 'then: claim'", peek->name);
}

/* These steps run on both of their ranks. */
static int partner_of(const struct action *action)
{
    if (action_knows(action, FIELD_BETWEEN))
        return (int)action->second_rank;
    return action->step->kind == STEP_SEND ? UNKNOWN_RANK : known_rank(action, FIELD_TO);
}

bool legality_check(struct surveyor *surveyor, const struct action *action)
{
    int actor = legality_actor(surveyor, action);
    if (action_has(action, FIELD_ONLY) && !surveyor->setup->endpoint.separate_queues)
        return error_at(surveyor->error, *action_position(action, FIELD_ONLY),
                        "'only' needs 'endpoint: {cqs: separate}'");
    for (size_t rank = 0; action->step->kind == STEP_PATTERN && rank < surveyor->rank_states.count;
         rank++)
        if (!check_state(surveyor, action, (int)rank))
            return false;
    if (!check_rank_numbers(surveyor, action) || !check_state(surveyor, action, actor) ||
        !check_state(surveyor, action, partner_of(action)) ||
        !check_buffer(surveyor, action, actor) || !check_claim(surveyor, action, actor) ||
        (action_has(action, FIELD_FOR) && !check_targets(surveyor, action)) ||
        (action->step->kind == STEP_DEREGISTER && !check_deregister(surveyor, action)))
        return false;
    change_states(surveyor, action, actor);
    return true;
}
