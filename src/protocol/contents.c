#include "fabdiag/protocol/contents.h"

#include "fabdiag/util/memory.h"

#include <string.h>

enum {
    LITERAL_BYTES = 8,
    SHORTEST_CONSTANT = 16,
};

static struct run leading_run(const uint8_t *bytes, size_t size)
{
    uint32_t payload = 0;
    uint64_t origin = 0;
    if (payload_recognise(bytes, size, &payload, &origin))
        return (struct run){payload_match(bytes, size, payload, origin), origin, payload};

    size_t same = 1;
    while (same < size && bytes[same] == bytes[0])
        same++;
    if (same >= SHORTEST_CONSTANT)
        return (struct run){same, bytes[0], PAYLOAD_CONSTANT};

    struct run literal = {.size = SMALLER(size, LITERAL_BYTES), .payload = PAYLOAD_LITERAL};
    for (size_t i = 0; i < literal.size; i++)
        literal.origin |= (uint64_t)bytes[i] << 8 * i;
    return literal;
}

void contents_describe(struct contents *contents, const void *memory, size_t size)
{
    for (size_t at = 0; at < size && contents->count < CONTENTS_MAX_RUNS;) {
        struct run run = leading_run((const uint8_t *)memory + at, size - at);
        contents->runs[contents->count++] = run;
        at += run.size;
    }
}

bool contents_load(struct contents *contents, const void *runs, size_t size)
{
    if (size % sizeof(struct run) || size > sizeof contents->runs)
        return false;
    contents->count = size / sizeof(struct run);
    memcpy(contents->runs, runs, size);
    for (size_t i = 0; i < contents->count; i++)
        if (contents->runs[i].payload == PAYLOAD_LITERAL && contents->runs[i].size > LITERAL_BYTES)
            return false;
    return true;
}

uint64_t contents_size(const struct contents *contents)
{
    uint64_t size = 0;
    for (size_t i = 0; i < contents->count; i++)
        size += contents->runs[i].size;
    return size;
}

struct run run_after(struct run run, uint64_t skipped)
{
    run.size -= skipped;
    if (run.payload == PAYLOAD_LITERAL)
        run.origin >>= 8 * skipped;
    else if (run.payload != PAYLOAD_CONSTANT)
        run.origin += skipped;
    return run;
}

uint8_t run_byte(struct run run, uint64_t offset)
{
    run = run_after(run, offset);
    return run.payload >= PAYLOAD_LITERAL ? (uint8_t)run.origin
                                          : payload_byte((uint32_t)run.payload, run.origin);
}

struct run contents_at(const struct contents *contents, uint64_t at)
{
    for (size_t i = 0; i < contents->count; i++) {
        if (at < contents->runs[i].size)
            return run_after(contents->runs[i], at);
        at -= contents->runs[i].size;
    }
    return (struct run){.payload = PAYLOAD_LITERAL};
}

uint64_t contents_compare(const struct contents *contents, uint64_t at, struct run expected)
{
    for (uint64_t done = 0; done < expected.size;) {
        struct run held = contents_at(contents, at + done);
        struct run wanted = run_after(expected, done);
        uint64_t shared = SMALLER(held.size, wanted.size);
        if (shared == 0)
            break;
        /* Different runs may agree for a byte or two by chance, so look at the bytes. */
        if (held.payload != wanted.payload || held.origin != wanted.origin)
            for (uint64_t i = 0; i < shared; i++)
                if (run_byte(held, i) != run_byte(wanted, i))
                    return at + done + i;
        done += shared;
    }
    return CONTENTS_AGREE;
}

struct phrase run_bytes_text(struct run run)
{
    struct phrase result = {""};
    for (uint64_t i = 0; i < SMALLER(run.size, LITERAL_BYTES); i++)
        text_append(result.text, sizeof result.text, "%s%02x", i ? " " : "", run_byte(run, i));
    return result;
}
