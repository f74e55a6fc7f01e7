/* Gestures with buffers and regions. They come back to the same few, since a cache goes wrong only
 * on what it has seen before. */
#include "draft.h"

#define KIB UINT64_C(1024)

static uint32_t draw_buffer(struct draft *draft)
{
    struct dice *dice = &draft->dice;
    if (draft->oracle.buffers && dice_chance(dice, 80))
        return dice_member(dice, draft->oracle.buffers);
    struct move alloc =
        move_with(STEP_ALLOC, FIELD_RANK, dice_chance(dice, 50) ? 0 : draft_rank(draft, ANY_PEER));
    move_set(&alloc, FIELD_SIZE,
             draft_wants(draft, TRAIT_LARGE, 80)
                 ? DICE_AMONG(dice, 64 * KIB, 128 * KIB, 256 * KIB, 256 * KIB, 512 * KIB, 512 * KIB,
                              4096 * KIB)
                 : DICE_AMONG(dice, 4 * KIB, 16 * KIB));
    if (draft_wants(draft, TRAIT_MISALIGN, 25))
        move_set(&alloc, FIELD_MISALIGN, DICE_AMONG(dice, 1, 3, 8, 4095));
    return draft_offer(draft, alloc);
}

static uint64_t size_of(const struct draft *draft, uint32_t buffer)
{
    return draft->oracle.moves[buffer]->values[FIELD_SIZE];
}

/* The whole, its start, its end or something within. */
static void draw_part(struct draft *draft, struct move *move, enum field start, uint64_t whole)
{
    struct dice *dice = &draft->dice;
    uint64_t usual = dice_size(dice);
    uint64_t size = DICE_AMONG(dice, whole, whole, whole, whole / 2, SMALLER(whole, usual));
    uint64_t offset = DICE_AMONG(dice, 0, 0, whole - size, SMALLER(whole - size, 4 * KIB));
    move_set(move, FIELD_SIZE, size);
    if (offset)
        move_set(move, start, offset);
}

static void draw_part_or_whole(struct draft *draft, struct move *move, uint32_t buffer)
{
    draw_part(draft, move, FIELD_AT, size_of(draft, buffer));
    if (move->values[FIELD_SIZE] == size_of(draft, buffer))
        move_unset(move, FIELD_SIZE);
}

static void use_buffer(struct draft *draft, uint32_t buffer, bool sends)
{
    uint32_t owner = oracle_rank_of(&draft->oracle, buffer);
    uint32_t peer = draft_rank(draft, (int32_t)owner);
    struct move part = move_with(STEP_SEND, FIELD_BUFFER, buffer);
    draw_part(draft, &part, FIELD_AT, size_of(draft, buffer));
    struct move send = draw_send(draft, sends ? owner : peer, sends ? peer : owner);
    move_unset(&send, FIELD_INJECT);
    if (sends || dice_chance(&draft->dice, 70))
        send.values[FIELD_SIZE] = part.values[FIELD_SIZE];
    if (sends && draft_wants(draft, TRAIT_BURST, 10))
        move_set(&send, FIELD_COUNT, 2);
    struct move receive = draw_receive(draft, &send);
    struct move *user = sends ? &send : &receive;
    move_unset(user, FIELD_DESCENDING);
    EACH_BIT(field, part.given)
        move_set(user, field, part.values[field]);
    if (!sends || dice_chance(&draft->dice, 50))
        draft_await(draft, oracle_users(&draft->oracle, buffer));
    draw_both(draft, send, receive);
}

void draw_buffer_use(struct draft *draft)
{
    uint32_t buffer = draw_buffer(draft);
    if (buffer != NO_NAME)
        use_buffer(draft, buffer, dice_chance(&draft->dice, 50));
}

static uint32_t open_region(struct draft *draft, uint32_t buffer)
{
    struct dice *dice = &draft->dice;
    struct move move = move_with(STEP_REGISTER, FIELD_BUFFER, buffer);
    draw_part_or_whole(draft, &move, buffer);
    if (draft_wants(draft, TRAIT_RIGHTS, 20))
        move_set(
            &move, FIELD_ACCESS,
            DICE_AMONG(dice, ACCESS_REMOTE_READ, ACCESS_REMOTE_WRITE, ACCESS_SEND, ACCESS_RECV));
    if (dice_chance(dice, 15))
        move_set(&move, FIELD_REUSE_KEY, true);
    draft_await(draft, oracle_users(&draft->oracle, buffer));
    return draft_offer(draft, move);
}

static void close_region(struct draft *draft, uint32_t region)
{
    draft_await(draft,
                oracle_users(&draft->oracle, draft->oracle.moves[region]->values[FIELD_BUFFER]));
    draft_offer(draft, move_with(STEP_DEREGISTER, FIELD_REGION, region));
}

void draw_access_to(struct draft *draft, uint32_t region)
{
    struct dice *dice = &draft->dice;
    bool writes = draft_wants(draft, TRAIT_WRITE, 55) || traits_have(draft->banned, TRAIT_READ);
    uint64_t size = oracle_region_size(&draft->oracle, region);
    struct move move =
        move_with(writes ? STEP_WRITE : STEP_READ, FIELD_RANK,
                  draft_rank(draft, (int32_t)oracle_rank_of(&draft->oracle, region)));
    move_set(&move, FIELD_REGION, region);
    draw_part(draft, &move, FIELD_OFFSET, size);
    if (draft_wants(draft, TRAIT_EMPTY_RMA, 3))
        move_set(&move, FIELD_SIZE, 0);
    if (draft_wants(draft, writes ? TRAIT_REFUSED_WRITE : TRAIT_REFUSED_READ, 5))
        move_set(&move, FIELD_OFFSET,
                 size - move.values[FIELD_SIZE] +
                     DICE_AMONG(dice, 1, 1, 4 * KIB, UINT64_C(1) << 32));
    else if (writes && move.values[FIELD_SIZE] <= dice->limits->endpoint.inject_size &&
             draft_wants(draft, TRAIT_INJECT, 15))
        move_set(&move, FIELD_INJECT, true);
    else if (writes && draft_wants(draft, TRAIT_COMPLETION_LEVEL, 5))
        move_set(&move, FIELD_COMPLETION, COMPLETION_TRANSMIT);
    uint32_t name = draft_offer(draft, move);
    if (name != NO_NAME && draft_wants(draft, TRAIT_CANCEL_TRANSMIT, 6))
        draft_offer(draft, move_with(STEP_CANCEL, FIELD_FOR, BIT(name)));
    if (dice_chance(dice, 60))
        draft_await(draft, name_set(name));
}

void draw_registration(struct draft *draft)
{
    struct dice *dice = &draft->dice;
    uint32_t buffer = draw_buffer(draft);
    if (buffer == NO_NAME)
        return;
    uint64_t regions = oracle_regions_of(&draft->oracle, buffer);
    if (regions && dice_chance(dice, 60))
        close_region(draft, dice_member(dice, regions));
    if (!regions || dice_chance(dice, 70))
        open_region(draft, buffer);
}

uint32_t draw_region(struct draft *draft)
{
    if (!draft->oracle.regions)
        draw_registration(draft);
    return draft->oracle.regions ? dice_member(&draft->dice, draft->oracle.regions) : NO_NAME;
}

void draw_access(struct draft *draft)
{
    uint32_t region = draw_region(draft);
    if (region != NO_NAME)
        draw_access_to(draft, region);
}

static void remap(struct draft *draft, uint32_t buffer)
{
    struct dice *dice = &draft->dice;
    struct move move = move_with(STEP_REMAP, FIELD_BUFFER, buffer);
    move_set(&move, FIELD_HOW,
             draft_wants(draft, TRAIT_REMAP_MREMAP, 20)
                 ? REMAP_MREMAP
                 : DICE_AMONG(dice, REMAP_MUNMAP, REMAP_MAP_FIXED, REMAP_MADVISE));
    if (draft_wants(draft, TRAIT_REMAP_SYSCALL, 20))
        move_set(&move, FIELD_REMAP_VIA, true);
    uint64_t half = size_of(draft, buffer) / 2;
    if (dice_chance(dice, 40))
        move_set(&move, dice_chance(dice, 60) ? FIELD_AT : FIELD_SIZE, half);
    draft_await(draft, oracle_users(&draft->oracle, buffer));
    EACH_BIT(region, oracle_regions_of(&draft->oracle, buffer))
        close_region(draft, region);
    draft_offer(draft, move);
}

/* The same use before and after. A second one before is a hit, if there is a cache. */
void draw_remap(struct draft *draft)
{
    uint32_t buffer = draw_buffer(draft);
    uint64_t use = dice_below(&draft->dice, 3);
    for (uint64_t left = DICE_AMONG(&draft->dice, 2, 2, 3); buffer != NO_NAME && left; left--) {
        if (left == 1)
            remap(draft, buffer);
        uint32_t region = use == 0 ? open_region(draft, buffer) : NO_NAME;
        if (region != NO_NAME)
            draw_access_to(draft, region);
        else
            use_buffer(draft, buffer, use == 1);
    }
}
