#include "edits.h"

#include "fabdiag/util/clock.h"

enum {
    PLAIN_SIZE = 8,
    LONGEST_FOR_PAIRS = 16,
    COST_OF_A_STEP = 1 << 16,
    COST_OF_A_RANK = 1 << 12,
    COST_OF_A_TRAIT = 1 << 8,
    COST_OF_A_FIELD = 1 << 8,
};

static uint64_t bit_length(uint64_t value)
{
    return value ? 64 - (uint64_t)__builtin_clzll(value) : 0;
}

static uint64_t value_cost(enum field field, uint64_t value)
{
    enum field_type type = field_specs[field].type;
    if (type == TYPE_REFERENCE || type == TYPE_REFERENCES ||
        (field == FIELD_SIZE && value == PLAIN_SIZE) ||
        (field == FIELD_OP && value == ATOMIC_SUM) ||
        (field == FIELD_TYPE && value == ATOMIC_UINT64))
        return 0;
    if (type == TYPE_RANK) /* it reads best with rank 0 sending */
        return field == FIELD_TO ? MOST_PLAN_RANKS - value : 0;
    return 1 + 2 * bit_length(value) + (uint64_t)__builtin_popcountll(value);
}

uint64_t plan_cost(const struct plan *plan, const struct script *script)
{
    uint64_t cost = (plan->count + 2 * script_length(script)) * COST_OF_A_STEP +
                    (plan->ranks + (uint64_t)traits_count(plan->options)) * COST_OF_A_RANK;
    cost += (uint64_t)traits_count(script->traits) * COST_OF_A_TRAIT;
    for (const struct plan_step *step = plan->steps; step < plan->steps + plan->count; step++)
        EACH_BIT(field, step->given)
            cost += COST_OF_A_FIELD + value_cost(field, step->values[field]);
    return cost;
}

/* `places` is a set of indexes. */
static bool offer_without(const struct plan *plan, uint64_t places, struct edit_sink sink)
{
    struct plan edited = *plan;
    edited.count = 0;
    for (size_t i = 0; i < plan->count; i++)
        if (!(places & BIT(i)))
            edited.steps[edited.count++] = plan->steps[i];
    return sink.offer(sink.context, &edited);
}

/* From the end, where all that follows the failure is. */
bool edit_cut_runs(const struct plan *plan, struct edit_sink sink)
{
    for (size_t length = (plan->count + 1) / 2; length;
         length = length > 1 ? (length + 1) / 2 : 0) {
        for (size_t end = plan->count; end; end -= SMALLER(end, length)) {
            size_t start = end - SMALLER(end, length);
            if (!offer_without(plan, (BIT(end - start) - 1) << start, sink))
                return false;
        }
    }
    return true;
}

/* A send alone may be needed for as long as its receive is there. */
bool edit_cut_pairs(const struct plan *plan, struct edit_sink sink)
{
    for (size_t second = 1; second < plan->count; second++) {
        for (size_t first = 0; first < second; first++) {
            const struct plan_step *pair[] = {&plan->steps[first], &plan->steps[second]};
            const struct plan_step *send = pair[!step_sends(pair[0])];
            const struct plan_step *receive = pair[step_sends(pair[0])];
            bool is_exchange = step_sends(send) && step_takes_message(receive) &&
                               send->values[FIELD_TO] == receive->values[FIELD_RANK];
            if ((is_exchange || plan->count <= LONGEST_FOR_PAIRS) &&
                !offer_without(plan, BIT(first) | BIT(second), sink))
                return false;
        }
    }
    return true;
}

static void rename_ranks(struct plan *plan, uint64_t one, uint64_t other, bool swaps)
{
    for (struct plan_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        EACH_BIT(field, step->given) {
            uint64_t *value = &step->values[field];
            if (field_specs[field].type == TYPE_RANK)
                *value = *value == one ? other : *value == other && swaps ? one : *value;
        }
    }
}

bool edit_setup(const struct plan *plan, struct edit_sink sink)
{
    for (int trait = 0; trait < TRAIT_COUNT; trait++) {
        if (!traits_have(plan->options, trait))
            continue;
        struct plan edited = *plan;
        edited.options = traits_without(plan->options, TRAITS(trait));
        if (!sink.offer(sink.context, &edited))
            return false;
    }
    for (uint32_t one = 1; one < plan->ranks; one++) {
        for (uint32_t other = 0; other < one; other++) {
            struct plan edited = *plan;
            if (plan->ranks > 2) {
                rename_ranks(&edited, one, other, false);
                rename_ranks(&edited, --edited.ranks, one, false);
                if (!sink.offer(sink.context, &edited))
                    return false;
                edited = *plan;
            }
            rename_ranks(&edited, one, other, true);
            if (!sink.offer(sink.context, &edited))
                return false;
        }
    }
    return true;
}

static bool is_optional(const struct plan_step *step, enum field field)
{
    const struct step_spec *spec = &step_specs[step->kind];
    for (size_t i = 0; i < COUNT_OF(spec->required); i++)
        if (spec->required[i] == field)
            return false;
    bool is_needed = field == FIELD_RANK || field == FIELD_FOR || field == FIELD_UNKNOWN ||
                     field == FIELD_CLAIM || field == FIELD_COMPARE ||
                     (field == FIELD_SIZE && step_posts(step->kind));
    return !is_needed;
}

/* Takes along the fields that make no sense without it. */
static void leave_out(struct plan_step *step, enum field field)
{
    static const enum field dependants[PLAN_FIELDS] = {
        [FIELD_TAG] = FIELD_IGNORE, [FIELD_IOV] = FIELD_DESCENDING, [FIELD_ELEMENTS] = FIELD_IOV,
        [FIELD_BUFFER] = FIELD_AT,  [FIELD_MULTI] = FIELD_MIN_FREE, [FIELD_EXPECT] = FIELD_LEN};
    step_unset(step, field);
    step_unset(step, dependants[field]);
}

struct change {
    enum field field;
    bool leaves_out;
    uint64_t from;
    uint64_t to;
};

struct changes {
    size_t count;
    struct change items[96];
};

static void add_change(struct changes *changes, enum field field, uint64_t from, uint64_t to)
{
    if (value_cost(field, to) < value_cost(field, from))
        changes->items[changes->count++] = (struct change){field, false, from, to};
}

static void list_changes(const struct plan_step *step, enum field field, struct changes *changes)
{
    uint64_t value = step->values[field];
    changes->count = 0;
    if (is_optional(step, field))
        changes->items[changes->count++] = (struct change){field, true, value, 0};
    if (field == FIELD_TIME)
        add_change(changes, field, value, 5 * MILLISECOND);
    if (field == FIELD_HOW)
        add_change(changes, field, value, REMAP_MUNMAP);
    if (field == FIELD_OP) {
        add_change(changes, field, value, ATOMIC_SUM);
        add_change(changes, field, value, ATOMIC_CSWAP);
    }
    if (field == FIELD_TYPE)
        add_change(changes, field, value, ATOMIC_UINT64);
    if (field == FIELD_VALUE || field == FIELD_COMPARE)
        add_change(changes, field, value, 0);
    if (field == FIELD_SIZE) {
        add_change(changes, field, value, PLAIN_SIZE);
        for (uint64_t power = 64; power <= value; power *= power < value / 4 ? 4 : 2) {
            add_change(changes, field, value, power);
            add_change(changes, field, value, power + 1);
        }
    } else if (field == FIELD_TAG || field == FIELD_IGNORE || field == FIELD_DATA) {
        for (uint64_t small = 1; small <= 3; small++)
            add_change(changes, field, value, small);
    } else if (field == FIELD_COUNT || field == FIELD_IOV || field == FIELD_ELEMENTS) {
        add_change(changes, field, value, 2);
        add_change(changes, field, value, LARGER(value / 2, 2));
        add_change(changes, field, value, LARGER(value - 1, 2));
    } else if (field == FIELD_AT || field == FIELD_OFFSET || field == FIELD_MISALIGN) {
        add_change(changes, field, value, 1);
    }
}

static void apply_change(struct plan_step *step, const struct change *change)
{
    if (!step_has(step, change->field))
        return;
    if (change->leaves_out && is_optional(step, change->field))
        leave_out(step, change->field);
    else if (!change->leaves_out && step->values[change->field] == change->from)
        step->values[change->field] = change->to;
    if (step_has(step, FIELD_COMPARE) && !atomic_op_compares(step->values[FIELD_OP])) {
        step_unset(step, FIELD_COMPARE);
        step_set(step, FIELD_FETCH, true);
    }
}

static bool edit_values(const struct plan *plan, bool everywhere, struct edit_sink sink)
{
    struct changes changes;
    for (size_t index = 0; index < plan->count; index++) {
        EACH_BIT(field, plan->steps[index].given) {
            list_changes(&plan->steps[index], field, &changes);
            for (const struct change *change = changes.items;
                 change < changes.items + changes.count; change++) {
                struct plan edited = *plan;
                for (size_t i = everywhere ? 0 : index; i < (everywhere ? plan->count : index + 1);
                     i++)
                    apply_change(&edited.steps[i], change);
                if (!sink.offer(sink.context, &edited))
                    return false;
            }
        }
    }
    return true;
}

/* Flips or clears bits of every tag alike, which keeps most matches as they are. */
static bool offer_tags(const struct plan *plan, uint64_t flipped, uint64_t kept,
                       struct edit_sink sink)
{
    struct plan edited = *plan;
    for (struct plan_step *step = edited.steps; step < edited.steps + edited.count; step++) {
        if (step_has(step, FIELD_TAG))
            step->values[FIELD_TAG] = (step->values[FIELD_TAG] ^ flipped) & kept;
        step->values[FIELD_IGNORE] &= kept;
    }
    return sink.offer(sink.context, &edited);
}

static bool offer_sizes_up_to(const struct plan *plan, uint64_t most, struct edit_sink sink)
{
    struct plan edited = *plan;
    for (struct plan_step *step = edited.steps; step < edited.steps + edited.count; step++)
        if (!step_has(step, FIELD_MULTI))
            step->values[FIELD_SIZE] = SMALLER(step->values[FIELD_SIZE], most);
    return sink.offer(sink.context, &edited);
}

bool edit_all_alike(const struct plan *plan, struct edit_sink sink)
{
    for (uint64_t most = PLAIN_SIZE; most <= 1 << 20; most *= most < 4096 ? 512 : 4)
        if (!offer_sizes_up_to(plan, most, sink))
            return false;
    for (const struct plan_step *step = plan->steps; step < plan->steps + plan->count; step++)
        if (step->values[FIELD_TAG] > 3 &&
            !offer_tags(plan, step->values[FIELD_TAG] ^ 1, UINT64_MAX, sink))
            return false;
    return offer_tags(plan, 0, UINT32_MAX, sink) &&
           offer_tags(plan, 0, ~(uint64_t)UINT32_MAX, sink) && offer_tags(plan, 0, 0xf, sink) &&
           edit_values(plan, true, sink);
}

bool edit_one_value(const struct plan *plan, struct edit_sink sink)
{
    return edit_values(plan, false, sink);
}

/* Two like posts become one with a count, in the place of either. */
static bool offer_merged(const struct plan *plan, size_t kept, size_t gone, struct edit_sink sink)
{
    struct plan edited = *plan;
    struct plan_step *step = &edited.steps[kept];
    step_set(step, FIELD_COUNT, step_count(step) + step_count(&plan->steps[gone]));
    for (struct plan_step *other = edited.steps; other < edited.steps + edited.count; other++)
        if (other->values[FIELD_FOR] == BIT(plan->steps[gone].name))
            other->values[FIELD_FOR] = BIT(step->name);
    return offer_without(&edited, BIT(gone), sink);
}

/* Steps in another order may need fewer waits, or let two of them join. */
static bool offer_swapped(const struct plan *plan, size_t index, struct edit_sink sink)
{
    struct plan edited = *plan;
    edited.steps[index] = plan->steps[index + 1];
    edited.steps[index + 1] = plan->steps[index];
    return sink.offer(sink.context, &edited);
}

bool edit_merge(const struct plan *plan, struct edit_sink sink)
{
    for (size_t kept = 0; kept < plan->count; kept++) {
        const struct plan_step *step = &plan->steps[kept];
        if (kept + 1 < plan->count && !offer_swapped(plan, kept, sink))
            return false;
        for (size_t gone = 0; gone < plan->count; gone++) {
            const struct plan_step *other = &plan->steps[gone];
            if (gone != kept && other->kind == step->kind &&
                (step_sends(step) || step_takes_message(step) || step_is_atomic(step)) &&
                other->values[FIELD_RANK] == step->values[FIELD_RANK] &&
                !offer_merged(plan, kept, gone, sink))
                return false;
        }
    }
    return true;
}
