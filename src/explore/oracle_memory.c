/* The oracle's rules for buffers, regions and remote access (BUF-1, MR-4, RMA-1). A buffer is busy
 * or idle as a whole. */
#include "oracle.h"

#include "fabdiag/model/atomic_value.h"

static uint64_t buffer_behind(const struct oracle *oracle, const struct plan_step *access)
{
    return oracle->steps[access->values[FIELD_REGION]]->values[FIELD_BUFFER];
}

uint64_t oracle_users(const struct oracle *oracle, uint32_t buffer)
{
    uint64_t users = 0;
    EACH_BIT(name, (oracle->operations & ~oracle->settled) | oracle->may_continue) {
        const struct plan_step *step = oracle->steps[name];
        bool is_local = step_has(step, FIELD_BUFFER) && step->values[FIELD_BUFFER] == buffer &&
                        !(oracle->abandoned & BIT(name));
        if (is_local || (step_has(step, FIELD_REGION) && buffer_behind(oracle, step) == buffer))
            users |= BIT(name);
    }
    return users;
}

uint64_t oracle_regions_of(const struct oracle *oracle, uint32_t buffer)
{
    uint64_t regions = 0;
    EACH_BIT(name, oracle->regions)
        regions |= oracle->steps[name]->values[FIELD_BUFFER] == buffer ? BIT(name) : 0;
    return regions;
}

/* The buffer, if it exists and holds the part that the step chooses. */
static const struct plan_step *buffer_of(const struct oracle *oracle, const struct plan_step *step)
{
    const struct plan_step *buffer = oracle_referent(oracle, step, FIELD_BUFFER, oracle->buffers);
    return buffer && step->values[FIELD_AT] < buffer->values[FIELD_SIZE] &&
                   step->values[FIELD_AT] + step->values[FIELD_SIZE] <= buffer->values[FIELD_SIZE]
               ? buffer
               : NULL;
}

/* Only sends can share a buffer. An operation would use a region that covers it, so that must have
 * every right. */
static bool may_use_buffer(const struct oracle *oracle, const struct plan_step *step)
{
    const struct plan_step *buffer = buffer_of(oracle, step);
    if (!buffer || buffer->values[FIELD_RANK] != step->values[FIELD_RANK] ||
        (!step_sends(step) && step_count(step) > 1))
        return false;
    EACH_BIT(user, oracle_users(oracle, buffer->name))
        if (!step_sends(step) || !step_sends(oracle->steps[user]))
            return false;
    EACH_BIT(region, oracle_regions_of(oracle, buffer->name))
        if (step_has(oracle->steps[region], FIELD_ACCESS))
            return false;
    return true;
}

bool oracle_post(struct oracle *oracle, const struct plan_step *step)
{
    int32_t peer = oracle_peer_of(oracle, step->name);
    if ((step_has(step, FIELD_BUFFER) && !may_use_buffer(oracle, step)) ||
        peer == (int32_t)step->values[FIELD_RANK] ||
        (peer != ANY_PEER && oracle->disabled & BIT(peer)))
        return false;
    oracle->earlier[step->name] = oracle->operations;
    oracle->operations |= BIT(step->name);
    if (peer != ANY_PEER && oracle->states[peer] & (RANK_CLOSED | RANK_KILLED))
        oracle->severed |= BIT(step->name);
    return true;
}

bool oracle_alloc(struct oracle *oracle, struct plan_step *step)
{
    oracle->buffers |= BIT(step->name);
    return step->values[FIELD_SIZE] > 0;
}

static bool has_idle_buffer(const struct oracle *oracle, const struct plan_step *step)
{
    const struct plan_step *buffer = buffer_of(oracle, step);
    return buffer && !oracle_users(oracle, buffer->name) &&
           (!step_has(step, FIELD_SIZE) || step->values[FIELD_SIZE] > 0);
}

bool oracle_remap(struct oracle *oracle, struct plan_step *step)
{
    return has_idle_buffer(oracle, step) && !oracle_regions_of(oracle, step->values[FIELD_BUFFER]);
}

bool oracle_register(struct oracle *oracle, struct plan_step *step)
{
    oracle->regions |= BIT(step->name);
    return has_idle_buffer(oracle, step);
}

bool oracle_deregister(struct oracle *oracle, struct plan_step *step)
{
    const struct plan_step *region = oracle_referent(oracle, step, FIELD_REGION, oracle->regions);
    if (!region || oracle_users(oracle, region->values[FIELD_BUFFER]))
        return false;
    oracle->regions &= ~BIT(region->name);
    return true;
}

uint64_t oracle_region_size(const struct oracle *oracle, uint32_t name)
{
    const struct plan_step *region = oracle->steps[name];
    return step_has(region, FIELD_SIZE)
               ? region->values[FIELD_SIZE]
               : oracle->steps[region->values[FIELD_BUFFER]]->values[FIELD_SIZE] -
                     region->values[FIELD_AT];
}

uint64_t oracle_region_start(const struct oracle *oracle, uint32_t name)
{
    const struct plan_step *region = oracle->steps[name];
    return oracle->steps[region->values[FIELD_BUFFER]]->values[FIELD_MISALIGN] +
           region->values[FIELD_AT];
}

static bool is_entitled(const struct oracle *oracle, const struct plan_step *region,
                        const struct post_command *post)
{
    uint64_t rights = operation_row(post->kind)->remote_rights;
    return (!step_has(region, FIELD_ACCESS) || !(rights & ~region->values[FIELD_ACCESS])) &&
           post->region_offset + post->memory.size <= oracle_region_size(oracle, region->name);
}

/* Whether its completion comes only after the target has done its part. */
static bool ends_at_target(const struct post_command *post)
{
    return operation_reads_remote(post->kind) || post->completion == COMPLETION_DELIVERY;
}

static enum trait trait_of_refusal(enum operation_kind kind)
{
    if (operation_is_atomic(kind))
        return TRAIT_REFUSED_ATOMIC;
    return operation_writes_remote(kind) ? TRAIT_REFUSED_WRITE : TRAIT_REFUSED_READ;
}

static void note_sharing(struct oracle *oracle, const struct plan_step *step)
{
    uint64_t buffer = buffer_behind(oracle, step);
    uint64_t users = oracle_users(oracle, buffer);
    EACH_BIT(name, oracle->operations) {
        const struct plan_step *other = oracle->steps[name];
        if (!step_has(other, FIELD_REGION) || buffer_behind(oracle, other) != buffer)
            continue;
        oracle_note(oracle, step_is_atomic(step) != step_is_atomic(other), TRAIT_ATOMIC_BESIDE_RMA);
        oracle_note(oracle,
                    step_is_atomic(step) && step_is_atomic(other) && users & BIT(name) &&
                        other->values[FIELD_RANK] != step->values[FIELD_RANK],
                    TRAIT_ATOMIC_RACE);
    }
}

/* An atomic that is not valid is not posted, and its ranks would then have to end what is open. */
static bool may_leave_work_open(const struct oracle *oracle, const struct plan_step *step)
{
    uint64_t open = oracle->operations & ~oracle->settled & ~oracle->abandoned;
    return step_has(step, FIELD_IF_VALID) && open & ~BIT(step->name);
}

/* It must fail, and may disable both endpoints (RMA-3), so neither rank takes any further part. */
static bool expect_refusal(struct oracle *oracle, const struct plan_step *step,
                           const struct post_command *post)
{
    uint32_t ranks[] = {step->values[FIELD_RANK], (uint32_t)oracle_peer_of(oracle, step->name)};
    if (!ends_at_target(post) || may_leave_work_open(oracle, step) || post->count > 1 ||
        !post->memory.size || !oracle_is_running(oracle, ranks[0]) ||
        !oracle_is_running(oracle, ranks[1]))
        return false;
    oracle_note(oracle, true, trait_of_refusal(post->kind));
    oracle_expect(oracle, BIT(step->name), OUTCOME_ERROR);
    oracle_settle(oracle, step->name);
    for (size_t i = 0; i < COUNT_OF(ranks); i++) {
        oracle_sever(oracle, ranks[i]);
        oracle->disabled |= BIT(ranks[i]);
    }
    return true;
}

bool oracle_access(struct oracle *oracle, struct plan_step *step)
{
    const struct plan_step *region = oracle_referent(oracle, step, FIELD_REGION, oracle->regions);
    if (!region)
        return false;
    EACH_BIT(user, oracle_users(oracle, region->values[FIELD_BUFFER]))
        if (step_has(oracle->steps[user], FIELD_BUFFER) &&
            oracle->steps[user]->values[FIELD_BUFFER] == region->values[FIELD_BUFFER])
            return false;
    struct post_command post = step_lower(step);
    uint64_t address = oracle_region_start(oracle, region->name) + post.region_offset;
    if ((operation_is_atomic(post.kind) && address % atomic_type_alignment(post.atomic.type)) ||
        !oracle_post(oracle, step))
        return false;
    note_sharing(oracle, step);
    if (!ends_at_target(&post))
        oracle->may_continue |= BIT(step->name);
    return is_entitled(oracle, region, &post) || expect_refusal(oracle, step, &post);
}
