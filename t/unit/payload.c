/* Payloads, and the descriptions of memory that are made of them. */
#include "tap.h"

#include "fabdiag/protocol/contents.h"
#include "fabdiag/util/memory.h"

enum {
    SIZE = 1000, /* several vector blocks and a ragged end */
    NUMBER = 42,
    UNTOUCHED = 0xa5,
};

static void test_fill(void)
{
    uint64_t wrong = 0;
    uint64_t overruns = 0;
    for (uint64_t origin = 0; origin < 9; origin++) {
        for (size_t size = 0; size < 600; size++) {
            uint8_t memory[SIZE];
            memset(memory, UNTOUCHED, sizeof memory);
            payload_fill(memory + 1, size, NUMBER, origin);
            for (size_t i = 0; i < size; i++)
                wrong += memory[1 + i] != payload_byte(NUMBER, origin + i);
            overruns += memory[0] != UNTOUCHED || memory[1 + size] != UNTOUCHED;
        }
    }
    tap_number(wrong, 0, "a fill agrees with the bytes one by one, at any size and origin");
    tap_number(overruns, 0, "and stays within its memory");
}

static void test_match(void)
{
    uint8_t memory[SIZE];
    payload_fill(memory, SIZE, NUMBER, 3);
    tap_number(payload_match(memory, SIZE, NUMBER, 3), SIZE, "right bytes match");
    uint64_t missed = 0;
    for (size_t at = 0; at < SIZE; at++) {
        memory[at] ^= 1;
        struct contents contents = {0};
        contents_describe(&contents, memory, SIZE);
        missed += payload_match(memory, SIZE, NUMBER, 3) != at ||
                  contents_compare(&contents, 0, (struct run){SIZE, 3, NUMBER}) != at;
        memory[at] ^= 1;
    }
    tap_number(missed, 0, "one wrong bit is found at its offset, in memory and in its description");
}

static void test_recognition(void)
{
    static const uint32_t payloads[] = {1, PAYLOAD_SPENT | 7, PAYLOAD_TRAFFIC | 9, PAYLOAD_GUARD};
    const uint64_t beyond_4_gib = UINT64_C(5) << 30;
    uint8_t memory[24];
    uint32_t payload = 0;
    uint64_t origin = 0;
    uint64_t missed = 0;
    for (size_t i = 0; i < COUNT_OF(payloads); i++) {
        for (uint64_t offset = beyond_4_gib; offset < beyond_4_gib + 16; offset++) {
            payload_fill(memory, sizeof memory, payloads[i], offset);
            missed += !payload_recognise(memory, sizeof memory, &payload, &origin) ||
                      payload != payloads[i] || origin != offset;
        }
    }
    tap_number(missed, 0, "24 bytes give away their payload and offset");
    memset(memory, 0, sizeof memory);
    tap_ok(!payload_recognise(memory, sizeof memory, &payload, &origin), "zeros are no payload");
}

static void test_description(void)
{
    uint8_t memory[SIZE] = {0};
    payload_fill(memory, 400, NUMBER, 0);
    payload_fill(memory + 400, 400, payload_spent(NUMBER), 400);
    struct contents contents = {0};
    contents_describe(&contents, memory, SIZE);
    tap_number(contents.count, 3, "each source is one run");
    struct run late = contents_at(&contents, 500);
    tap_ok(late.payload == payload_spent(NUMBER) && late.origin == 500,
           "bytes that were read too late are traced");
    tap_text(run_bytes_text(contents_at(&contents, SIZE - 2)).text, "00 00", "so are zeros");

    contents.count = 0;
    contents_describe(&contents, memory, 5);
    contents_describe(&contents, memory + 5, 395);
    tap_number(contents_compare(&contents, 0, (struct run){400, 0, NUMBER}), CONTENTS_AGREE,
               "pieces, even tiny ones, read as one");
    tap_number(contents_compare(&contents, 0, (struct run){400, 8, NUMBER}), 0,
               "a shifted payload differs");
}

static void test_loading(void)
{
    struct contents contents;
    struct run runs[CONTENTS_MAX_RUNS + 1] = {{8, 0, PAYLOAD_LITERAL}, {9, 0, PAYLOAD_LITERAL}};
    tap_ok(contents_load(&contents, runs, sizeof *runs) && contents.count == 1, "a run loads");
    tap_ok(!contents_load(&contents, runs, sizeof *runs - 1), "a part of one does not");
    tap_ok(!contents_load(&contents, runs, 2 * sizeof *runs), "nor a literal that is too long");
    runs[1].size = 8;
    tap_ok(!contents_load(&contents, runs, sizeof runs), "nor too many");
}

int main(void)
{
    test_fill();
    test_match();
    test_recognition();
    test_description();
    test_loading();
    return tap_done();
}
