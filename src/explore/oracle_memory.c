/* The oracle's rules for buffers, regions and remote access (BUF-1, MR-4, RMA-1). A buffer is busy
 * or idle as a whole. */
#include "oracle.h"

#include "fabdiag/model/atomic_value.h"

static uint64_t buffer_behind(const struct oracle *oracle, const struct move *access)
{
    return oracle->moves[access->values[FIELD_REGION]]->values[FIELD_BUFFER];
}

uint64_t oracle_users(const struct oracle *oracle, uint32_t buffer)
{
    uint64_t users = 0;
    EACH_BIT(name, (oracle->operations & ~oracle->settled) | oracle->lingering) {
        const struct move *move = oracle->moves[name];
        bool is_local = move_has(move, FIELD_BUFFER) && move->values[FIELD_BUFFER] == buffer &&
                        !(oracle->abandoned & BIT(name));
        if (is_local || (move_has(move, FIELD_REGION) && buffer_behind(oracle, move) == buffer))
            users |= BIT(name);
    }
    return users;
}

uint64_t oracle_regions_of(const struct oracle *oracle, uint32_t buffer)
{
    uint64_t regions = 0;
    EACH_BIT(name, oracle->regions)
        regions |= oracle->moves[name]->values[FIELD_BUFFER] == buffer ? BIT(name) : 0;
    return regions;
}

/* The buffer, if it exists and holds the part that the move chooses. */
static const struct move *buffer_of(const struct oracle *oracle, const struct move *move)
{
    const struct move *buffer = oracle_referent(oracle, move, FIELD_BUFFER, oracle->buffers);
    return buffer && move->values[FIELD_AT] < buffer->values[FIELD_SIZE] &&
                   move->values[FIELD_AT] + move->values[FIELD_SIZE] <= buffer->values[FIELD_SIZE]
               ? buffer
               : NULL;
}

/* Only sends can share a buffer. An operation would use a region that covers it, so that must have
 * every right. */
static bool may_use_buffer(const struct oracle *oracle, const struct move *move)
{
    const struct move *buffer = buffer_of(oracle, move);
    if (!buffer || buffer->values[FIELD_RANK] != move->values[FIELD_RANK] ||
        (!move_sends(move) && move_count(move) > 1))
        return false;
    EACH_BIT(user, oracle_users(oracle, buffer->name))
        if (!move_sends(move) || !move_sends(oracle->moves[user]))
            return false;
    EACH_BIT(region, oracle_regions_of(oracle, buffer->name))
        if (move_has(oracle->moves[region], FIELD_ACCESS))
            return false;
    return true;
}

bool oracle_post(struct oracle *oracle, const struct move *move)
{
    int32_t peer = oracle_peer_of(oracle, move->name);
    if ((move_has(move, FIELD_BUFFER) && !may_use_buffer(oracle, move)) ||
        peer == (int32_t)move->values[FIELD_RANK] ||
        (peer != ANY_PEER && oracle->disabled & BIT(peer)))
        return false;
    oracle->earlier[move->name] = oracle->operations;
    oracle->operations |= BIT(move->name);
    if (peer != ANY_PEER && oracle->states[peer] & (RANK_CLOSED | RANK_KILLED))
        oracle->severed |= BIT(move->name);
    return true;
}

bool oracle_alloc(struct oracle *oracle, struct move *move)
{
    oracle->buffers |= BIT(move->name);
    return move->values[FIELD_SIZE] > 0;
}

static bool has_idle_buffer(const struct oracle *oracle, const struct move *move)
{
    const struct move *buffer = buffer_of(oracle, move);
    return buffer && !oracle_users(oracle, buffer->name) &&
           (!move_has(move, FIELD_SIZE) || move->values[FIELD_SIZE] > 0);
}

bool oracle_remap(struct oracle *oracle, struct move *move)
{
    return has_idle_buffer(oracle, move) && !oracle_regions_of(oracle, move->values[FIELD_BUFFER]);
}

bool oracle_register(struct oracle *oracle, struct move *move)
{
    oracle->regions |= BIT(move->name);
    return has_idle_buffer(oracle, move);
}

bool oracle_deregister(struct oracle *oracle, struct move *move)
{
    const struct move *region = oracle_referent(oracle, move, FIELD_REGION, oracle->regions);
    if (!region || oracle_users(oracle, region->values[FIELD_BUFFER]))
        return false;
    oracle->regions &= ~BIT(region->name);
    return true;
}

uint64_t oracle_region_size(const struct oracle *oracle, uint32_t name)
{
    const struct move *region = oracle->moves[name];
    return move_has(region, FIELD_SIZE)
               ? region->values[FIELD_SIZE]
               : oracle->moves[region->values[FIELD_BUFFER]]->values[FIELD_SIZE] -
                     region->values[FIELD_AT];
}

uint64_t oracle_region_start(const struct oracle *oracle, uint32_t name)
{
    const struct move *region = oracle->moves[name];
    return oracle->moves[region->values[FIELD_BUFFER]]->values[FIELD_MISALIGN] +
           region->values[FIELD_AT];
}

static bool is_entitled(const struct oracle *oracle, const struct move *region,
                        const struct post_command *post)
{
    uint64_t rights = operation_row(post->kind)->remote_rights;
    return (!move_has(region, FIELD_ACCESS) || !(rights & ~region->values[FIELD_ACCESS])) &&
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

static void note_sharing(struct oracle *oracle, const struct move *move)
{
    uint64_t buffer = buffer_behind(oracle, move);
    uint64_t users = oracle_users(oracle, buffer);
    EACH_BIT(name, oracle->operations) {
        const struct move *other = oracle->moves[name];
        if (!move_has(other, FIELD_REGION) || buffer_behind(oracle, other) != buffer)
            continue;
        oracle_note(oracle, move_is_atomic(move) != move_is_atomic(other), TRAIT_ATOMIC_BESIDE_RMA);
        oracle_note(oracle,
                    move_is_atomic(move) && move_is_atomic(other) && users & BIT(name) &&
                        other->values[FIELD_RANK] != move->values[FIELD_RANK],
                    TRAIT_ATOMIC_RACE);
    }
}

/* It must fail, and may disable both endpoints (RMA-3), so neither rank takes any further part. */
static bool expect_refusal(struct oracle *oracle, const struct move *move,
                           const struct post_command *post)
{
    uint32_t ranks[] = {move->values[FIELD_RANK], (uint32_t)oracle_peer_of(oracle, move->name)};
    if (!ends_at_target(post) || post->count > 1 || !post->memory.size ||
        !oracle_is_running(oracle, ranks[0]) || !oracle_is_running(oracle, ranks[1]))
        return false;
    oracle_note(oracle, true, trait_of_refusal(post->kind));
    oracle_expect(oracle, BIT(move->name), OUTCOME_ERROR);
    oracle_settle(oracle, move->name);
    for (size_t i = 0; i < COUNT_OF(ranks); i++) {
        oracle_sever(oracle, ranks[i]);
        oracle->disabled |= BIT(ranks[i]);
    }
    return true;
}

bool oracle_access(struct oracle *oracle, struct move *move)
{
    const struct move *region = oracle_referent(oracle, move, FIELD_REGION, oracle->regions);
    if (!region)
        return false;
    EACH_BIT(user, oracle_users(oracle, region->values[FIELD_BUFFER]))
        if (move_has(oracle->moves[user], FIELD_BUFFER) &&
            oracle->moves[user]->values[FIELD_BUFFER] == region->values[FIELD_BUFFER])
            return false;
    struct post_command post = move_lower(move);
    uint64_t address = oracle_region_start(oracle, region->name) + post.region_offset;
    if ((operation_is_atomic(post.kind) && address % atomic_type_alignment(post.atomic.type)) ||
        !oracle_post(oracle, move))
        return false;
    note_sharing(oracle, move);
    if (!ends_at_target(&post))
        oracle->lingering |= BIT(move->name);
    return is_entitled(oracle, region, &post) || expect_refusal(oracle, move, &post);
}
