/* Moves with buffers and regions. They come back to the same few, since a cache goes wrong only
 * on what it has seen before. */
#include "draft.h"

#define KIB UINT64_C(1024)

static uint32_t draw_buffer(struct draft *draft)
{
    struct rng *rng = &draft->rng;
    if (draft->oracle.buffers && rng_chance(rng, 80))
        return rng_member(rng, draft->oracle.buffers);
    struct plan_step alloc =
        step_with(STEP_ALLOC, FIELD_RANK, rng_chance(rng, 50) ? 0 : draft_rank(draft, ANY_PEER));
    step_set(&alloc, FIELD_SIZE,
             draft_wants(draft, TRAIT_LARGE, 80)
                 ? RNG_AMONG(rng, 64 * KIB, 128 * KIB, 256 * KIB, 256 * KIB, 512 * KIB, 512 * KIB,
                             4096 * KIB)
                 : RNG_AMONG(rng, 4 * KIB, 16 * KIB));
    if (draft_wants(draft, TRAIT_MISALIGN, 25))
        step_set(&alloc, FIELD_MISALIGN, RNG_AMONG(rng, 1, 3, 8, 4095));
    return draft_offer(draft, alloc);
}

static uint64_t size_of(const struct draft *draft, uint32_t buffer)
{
    return draft->oracle.steps[buffer]->values[FIELD_SIZE];
}

/* The whole, its start, its end or something within. */
static void draw_part(struct draft *draft, struct plan_step *step, enum field start, uint64_t whole)
{
    struct rng *rng = &draft->rng;
    uint64_t usual = rng_size(rng);
    uint64_t size = RNG_AMONG(rng, whole, whole, whole, whole / 2, SMALLER(whole, usual));
    uint64_t offset = RNG_AMONG(rng, 0, 0, whole - size, SMALLER(whole - size, 4 * KIB));
    step_set(step, FIELD_SIZE, size);
    if (offset)
        step_set(step, start, offset);
}

static void draw_part_or_whole(struct draft *draft, struct plan_step *step, uint32_t buffer)
{
    draw_part(draft, step, FIELD_AT, size_of(draft, buffer));
    if (step->values[FIELD_SIZE] == size_of(draft, buffer))
        step_unset(step, FIELD_SIZE);
}

static void use_buffer(struct draft *draft, uint32_t buffer, bool sends)
{
    uint32_t owner = oracle_rank_of(&draft->oracle, buffer);
    uint32_t peer = draft_rank(draft, (int32_t)owner);
    struct plan_step part = step_with(STEP_SEND, FIELD_BUFFER, buffer);
    draw_part(draft, &part, FIELD_AT, size_of(draft, buffer));
    struct plan_step send = draw_send(draft, sends ? owner : peer, sends ? peer : owner);
    step_unset(&send, FIELD_INJECT);
    if (sends || rng_chance(&draft->rng, 70))
        send.values[FIELD_SIZE] = part.values[FIELD_SIZE];
    if (sends && draft_wants(draft, TRAIT_BURST, 10))
        step_set(&send, FIELD_COUNT, 2);
    struct plan_step receive = draw_receive(draft, &send);
    struct plan_step *user = sends ? &send : &receive;
    step_unset(user, FIELD_DESCENDING);
    EACH_BIT(field, part.given)
        step_set(user, field, part.values[field]);
    if (!sends || rng_chance(&draft->rng, 50))
        draft_await(draft, oracle_users(&draft->oracle, buffer));
    draw_both(draft, send, receive);
}

void draw_buffer_use(struct draft *draft)
{
    uint32_t buffer = draw_buffer(draft);
    if (buffer != NO_NAME)
        use_buffer(draft, buffer, rng_chance(&draft->rng, 50));
}

static uint32_t open_region(struct draft *draft, uint32_t buffer)
{
    struct rng *rng = &draft->rng;
    struct plan_step step = step_with(STEP_REGISTER, FIELD_BUFFER, buffer);
    draw_part_or_whole(draft, &step, buffer);
    if (draft_wants(draft, TRAIT_RIGHTS, 20))
        step_set(&step, FIELD_ACCESS,
                 RNG_AMONG(rng, ACCESS_REMOTE_READ, ACCESS_REMOTE_WRITE, ACCESS_SEND, ACCESS_RECV));
    if (rng_chance(rng, 15))
        step_set(&step, FIELD_REUSE_KEY, true);
    draft_await(draft, oracle_users(&draft->oracle, buffer));
    return draft_offer(draft, step);
}

static void close_region(struct draft *draft, uint32_t region)
{
    draft_await(draft,
                oracle_users(&draft->oracle, draft->oracle.steps[region]->values[FIELD_BUFFER]));
    draft_offer(draft, step_with(STEP_DEREGISTER, FIELD_REGION, region));
}

void draw_access_to(struct draft *draft, uint32_t region)
{
    struct rng *rng = &draft->rng;
    bool writes = draft_wants(draft, TRAIT_WRITE, 55) || traits_have(draft->banned, TRAIT_READ);
    uint64_t size = oracle_region_size(&draft->oracle, region);
    struct plan_step step =
        step_with(writes ? STEP_WRITE : STEP_READ, FIELD_RANK,
                  draft_rank(draft, (int32_t)oracle_rank_of(&draft->oracle, region)));
    step_set(&step, FIELD_REGION, region);
    draw_part(draft, &step, FIELD_OFFSET, size);
    if (draft_wants(draft, TRAIT_EMPTY_RMA, 3))
        step_set(&step, FIELD_SIZE, 0);
    if (draft_wants(draft, writes ? TRAIT_REFUSED_WRITE : TRAIT_REFUSED_READ, 5))
        step_set(&step, FIELD_OFFSET,
                 size - step.values[FIELD_SIZE] + RNG_AMONG(rng, 1, 1, 4 * KIB, UINT64_C(1) << 32));
    else if (writes && step.values[FIELD_SIZE] <= rng->limits->endpoint.inject_size &&
             draft_wants(draft, TRAIT_INJECT, 15))
        step_set(&step, FIELD_INJECT, true);
    else if (writes && draft_wants(draft, TRAIT_COMPLETION_LEVEL, 5))
        step_set(&step, FIELD_COMPLETION, COMPLETION_TRANSMIT);
    uint32_t name = draft_offer(draft, step);
    if (name != NO_NAME && draft_wants(draft, TRAIT_CANCEL_TRANSMIT, 6))
        draft_offer(draft, step_with(STEP_CANCEL, FIELD_FOR, BIT(name)));
    if (rng_chance(rng, 60))
        draft_await(draft, name_set(name));
}

void draw_registration(struct draft *draft)
{
    struct rng *rng = &draft->rng;
    uint32_t buffer = draw_buffer(draft);
    if (buffer == NO_NAME)
        return;
    uint64_t regions = oracle_regions_of(&draft->oracle, buffer);
    if (regions && rng_chance(rng, 60))
        close_region(draft, rng_member(rng, regions));
    if (!regions || rng_chance(rng, 70))
        open_region(draft, buffer);
}

uint32_t draw_region(struct draft *draft)
{
    if (!draft->oracle.regions)
        draw_registration(draft);
    return draft->oracle.regions ? rng_member(&draft->rng, draft->oracle.regions) : NO_NAME;
}

void draw_access(struct draft *draft)
{
    uint32_t region = draw_region(draft);
    if (region != NO_NAME)
        draw_access_to(draft, region);
}

static void remap(struct draft *draft, uint32_t buffer)
{
    struct rng *rng = &draft->rng;
    struct plan_step step = step_with(STEP_REMAP, FIELD_BUFFER, buffer);
    step_set(&step, FIELD_HOW,
             draft_wants(draft, TRAIT_REMAP_MREMAP, 20)
                 ? REMAP_MREMAP
                 : RNG_AMONG(rng, REMAP_MUNMAP, REMAP_MAP_FIXED, REMAP_MADVISE));
    if (draft_wants(draft, TRAIT_REMAP_SYSCALL, 20))
        step_set(&step, FIELD_REMAP_VIA, true);
    uint64_t half = size_of(draft, buffer) / 2;
    if (rng_chance(rng, 40))
        step_set(&step, rng_chance(rng, 60) ? FIELD_AT : FIELD_SIZE, half);
    draft_await(draft, oracle_users(&draft->oracle, buffer));
    EACH_BIT(region, oracle_regions_of(&draft->oracle, buffer))
        close_region(draft, region);
    draft_offer(draft, step);
}

/* The same use before and after. A second one before is a hit, if there is a cache. */
void draw_remap(struct draft *draft)
{
    uint32_t buffer = draw_buffer(draft);
    uint64_t use = rng_below(&draft->rng, 3);
    for (uint64_t left = RNG_AMONG(&draft->rng, 2, 2, 3); buffer != NO_NAME && left; left--) {
        if (left == 1)
            remap(draft, buffer);
        uint32_t region = use == 0 ? open_region(draft, buffer) : NO_NAME;
        if (region != NO_NAME)
            draw_access_to(draft, region);
        else
            use_buffer(draft, buffer, use == 1);
    }
}
