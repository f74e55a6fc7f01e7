#include "fabdiag/protocol/payload.h"

#include <string.h>

/* Word i of payload p is scramble((i << 28 | p) * MULTIPLIER). The product grows by a constant
 * from word to word, so the loops need only additions and shifts, which vectorise; and every
 * stage can be undone, which is how a payload is recognised. */
#define MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)
#define MULTIPLIER_INVERSE UINT64_C(0xf1de83e19937733d)
#define NUMBER_BITS 28
#define WORD_STEP (MULTIPLIER << NUMBER_BITS)
_Static_assert(MULTIPLIER *MULTIPLIER_INVERSE == 1, "recognition undoes the multiplication");

/* Its own inverse. */
#define SCRAMBLE(value) ((value) ^ ((value) >> 32))

typedef uint64_t lanes __attribute__((vector_size(32)));

enum {
    WORD = sizeof(uint64_t),
    WORDS_IN_LANES = sizeof(lanes) / WORD,
    BLOCK = 8 * sizeof(lanes), /* compared between two tests for a difference */
    PREFETCH_DISTANCE = 2048,  /* a CPU's own prefetcher stops at the end of each page */
};

#if defined(__x86_64__) && defined(__GLIBC__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

static uint64_t product_at(uint32_t payload, uint64_t offset)
{
    return (offset / WORD << NUMBER_BITS | payload) * MULTIPLIER;
}

static uint64_t word_at(uint32_t payload, uint64_t offset)
{
    uint64_t product = product_at(payload, offset);
    return SCRAMBLE(product);
}

uint8_t payload_byte(uint32_t payload, uint64_t offset)
{
    uint64_t word = word_at(payload, offset);
    return ((const uint8_t *)&word)[offset % WORD];
}

/* Both return how many bytes they covered, a multiple of BLOCK. */
VECTORISED static size_t fill_blocks(uint8_t *memory, size_t size, uint64_t product)
{
    lanes products = (lanes){0, 1, 2, 3} * WORD_STEP + product;
    size -= size % BLOCK;
    for (size_t at = 0; at < size; at += sizeof(lanes)) {
        __builtin_prefetch(memory + at + PREFETCH_DISTANCE, 1);
        lanes words = SCRAMBLE(products);
        memcpy(memory + at, &words, sizeof words);
        products += WORDS_IN_LANES * WORD_STEP;
    }
    return size;
}

VECTORISED static size_t match_blocks(const uint8_t *memory, size_t size, uint64_t product)
{
    lanes products = (lanes){0, 1, 2, 3} * WORD_STEP + product;
    size_t done = 0;
    for (; size - done >= BLOCK; done += BLOCK) {
        lanes differences = {0};
        for (size_t at = 0; at < BLOCK; at += sizeof(lanes)) {
            __builtin_prefetch(memory + done + at + PREFETCH_DISTANCE);
            lanes words;
            memcpy(&words, memory + done + at, sizeof words);
            differences |= words ^ SCRAMBLE(products);
            products += WORDS_IN_LANES * WORD_STEP;
        }
        if (differences[0] | differences[1] | differences[2] | differences[3])
            break;
    }
    return done;
}

void payload_fill(void *memory, size_t size, uint32_t payload, uint64_t origin)
{
    uint8_t *bytes = memory;
    size_t at = 0;
    for (; at < size && (origin + at) % WORD; at++)
        bytes[at] = payload_byte(payload, origin + at);
    if (size - at >= BLOCK)
        at += fill_blocks(bytes + at, size - at, product_at(payload, origin + at));
    for (; size - at >= WORD; at += WORD) {
        uint64_t word = word_at(payload, origin + at);
        memcpy(bytes + at, &word, WORD);
    }
    for (; at < size; at++)
        bytes[at] = payload_byte(payload, origin + at);
}

size_t payload_match(const void *memory, size_t size, uint32_t payload, uint64_t origin)
{
    const uint8_t *bytes = memory;
    size_t at = 0;
    for (; at < size && (origin + at) % WORD; at++)
        if (bytes[at] != payload_byte(payload, origin + at))
            return at;
    if (size - at >= BLOCK)
        at += match_blocks(bytes + at, size - at, product_at(payload, origin + at));
    for (; size - at >= WORD; at += WORD) {
        uint64_t word = word_at(payload, origin + at);
        if (memcmp(bytes + at, &word, WORD) != 0)
            break;
    }
    while (at < size && bytes[at] == payload_byte(payload, origin + at))
        at++;
    return at;
}

bool payload_recognise(const void *memory, size_t size, uint32_t *payload, uint64_t *origin)
{
    const size_t needed = 3 * WORD;
    for (size_t skipped = 0; skipped < WORD && size >= needed; skipped++) {
        uint64_t word;
        memcpy(&word, (const uint8_t *)memory + skipped, WORD);
        uint64_t plain = SCRAMBLE(word) * MULTIPLIER_INVERSE;
        uint64_t offset = (plain >> NUMBER_BITS) * WORD;
        *payload = plain & ((1U << NUMBER_BITS) - 1);
        *origin = offset - skipped;
        if (offset >= skipped && payload_match(memory, needed, *payload, *origin) == needed)
            return true;
    }
    return false;
}
