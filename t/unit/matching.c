/* The matching model, on histories small enough to reason about. */
#include "bench.h"
#include "tap.h"

/* Two messages with one tag, and two receives that allow both. */
static void set_up_pairs(struct bench *bench, int32_t second_source, uint64_t size)
{
    bench_reset(bench);
    bench_send(bench, 0, 1, size);
    bench_send(bench, second_source, 1, size);
    bench_post(bench, ANY_PEER, 1, 0);
    bench_post(bench, ANY_PEER, 1, 0);
}

static enum mismatch deliver(struct bench *bench, int receive, int message)
{
    return bench_deliver(bench, &bench->receives[receive], &bench->messages[message]);
}

static void test_order(struct bench *bench)
{
    set_up_pairs(bench, 0, BENCH_BYTES);
    tap_ok(!deliver(bench, 0, 0) && !deliver(bench, 1, 1), "in order");
    set_up_pairs(bench, 0, BENCH_BYTES);
    tap_ok(!deliver(bench, 1, 1) && !deliver(bench, 0, 0), "completions may come in any order");
    set_up_pairs(bench, 2, BENCH_BYTES);
    tap_ok(!deliver(bench, 0, 1) && !deliver(bench, 1, 0), "two senders have no order");
    set_up_pairs(bench, 0, BENCH_BYTES);
    tap_number(deliver(bench, 0, 1), MISMATCH_SKIPPED_MESSAGE, "one sender's messages do");
    set_up_pairs(bench, 0, BENCH_BYTES);
    tap_number(deliver(bench, 1, 0), MISMATCH_SKIPPED_RECEIVE, "and so do receives");

    set_up_pairs(bench, 0, BENCH_BYTES);
    bench->receives[0].unordered = true;
    tap_number(deliver(bench, 1, 0), MISMATCH_NONE, "a cancelled receive may be passed over");
    set_up_pairs(bench, 0, BENCH_BYTES);
    bench->messages[0].optional = true;
    tap_number(deliver(bench, 0, 1), MISMATCH_NONE, "so may a message that need not arrive");
    set_up_pairs(bench, 0, BENCH_BYTES);
    matching_withdraw_message(&bench->matching, &bench->messages[0]);
    tap_number(deliver(bench, 0, 1), MISMATCH_NONE, "or that was withdrawn");

    set_up_pairs(bench, 0, BENCH_BYTES);
    deliver(bench, 0, 0);
    tap_number(deliver(bench, 1, 0), MISMATCH_WRONG_BYTES, "a duplicate in another's place");
    set_up_pairs(bench, 0, BENCH_BYTES);
    deliver(bench, 0, 0);
    deliver(bench, 1, 1);
    bench_post(bench, ANY_PEER, 1, 0);
    tap_number(deliver(bench, 2, 1), MISMATCH_NO_MESSAGE, "a duplicate after the last");
}

static void test_look_alikes(struct bench *bench)
{
    set_up_pairs(bench, 0, 0);
    tap_ok(messages_look_alike(&bench->messages[0], &bench->messages[1]), "empty ones look alike");
    tap_ok(!deliver(bench, 1, 1) && !deliver(bench, 0, 0), "so their order raises no alarm");
    set_up_pairs(bench, 0, BENCH_BYTES);
    tap_ok(!messages_look_alike(&bench->messages[0], &bench->messages[1]), "long ones do not");

    set_up_pairs(bench, 2, 0);
    bench->receives[1].source = 0;
    tap_ok(!deliver(bench, 0, 1) && !deliver(bench, 1, 0), "a wrong guess at the sender is mended");

    set_up_pairs(bench, 2, BENCH_BYTES);
    bench->receives[0].size = 0;
    struct sighting nothing = {.tag = 1, .contents = &(struct contents){0}};
    matching_judge(&bench->matching, &bench->receives[0], &nothing, true);
    matching_end_receive(&bench->matching, &bench->receives[0]);
    tap_ok(!deliver(bench, 1, 0), "and so is one for a receive too short to tell");
}

static void peek_and_claim(struct bench *bench)
{
    struct receive *peek = bench_post(bench, ANY_PEER, 1, 0);
    peek->peeks = peek->bystander = true;
    matching_judge(&bench->matching, peek, &(struct sighting){BENCH_BYTES, .tag = 1}, true);
    matching_end_receive(&bench->matching, peek);
}

static enum mismatch deliver_claimed(struct bench *bench, int peek, int message)
{
    struct receive *claim = bench_post(bench, ANY_PEER, 1, 0);
    claim->bystander = true;
    struct contents contents = {.count = 1, .runs = {bench->messages[message].bytes}};
    struct sighting sighting = {BENCH_BYTES, .tag = 1, .contents = &contents};
    enum mismatch mismatch =
        matching_judge_claim(&bench->matching, claim, &bench->receives[peek], &sighting).mismatch;
    matching_end_receive(&bench->matching, claim);
    return mismatch;
}

/* Three senders' messages, of which peeks claim so many, and plain receives are left the rest. */
static void set_up_claims(struct bench *bench, int peeks)
{
    bench_reset(bench);
    for (int i = 0; i < 3; i++)
        bench_send(bench, i, 1, BENCH_BYTES);
    for (int i = 0; i < 3; i++) {
        if (i < peeks)
            peek_and_claim(bench);
        else
            bench_post(bench, ANY_PEER, 1, 0);
    }
}

static void test_claims(struct bench *bench)
{
    static const int orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                    {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    unsigned alarms = 0;
    for (int peeks = 1; peeks <= 3; peeks++)
        for (size_t pair = 0; pair < COUNT_OF(orders) * COUNT_OF(orders); pair++) {
            const int *arrivals = orders[pair / COUNT_OF(orders)];
            const int *turns = orders[pair % COUNT_OF(orders)];
            set_up_claims(bench, peeks);
            for (const int *turn = turns; turn < turns + 3; turn++)
                alarms += (*turn < peeks ? deliver_claimed
                                         : deliver)(bench, *turn, arrivals[*turn]) != MISMATCH_NONE;
        }
    tap_number(alarms, 0, "peeks may have claimed look-alikes in any order");
    set_up_claims(bench, 3);
    tap_ok(!deliver_claimed(bench, 0, 1) && deliver_claimed(bench, 1, 1),
           "but no two the same one");
}

static enum mismatch deliver_to(struct bench *bench, int32_t source, uint64_t tag, uint64_t ignore,
                                uint64_t tag_mask)
{
    bench_reset(bench);
    bench->matching.tag_mask = tag_mask;
    struct message *message = bench_send(bench, 0, 0x1a, BENCH_BYTES);
    return bench_deliver(bench, bench_post(bench, source, tag, ignore), message);
}

static void test_allowing(struct bench *bench)
{
    tap_number(deliver_to(bench, 0, 0x10, 0xf, UINT64_MAX), MISMATCH_NONE, "ignored bits");
    tap_number(deliver_to(bench, 0, 0x0a, 0, 0xf), MISMATCH_NONE, "bits that the provider lacks");
    tap_number(deliver_to(bench, 0, 0x20, 0xf, UINT64_MAX), MISMATCH_NOT_ALLOWED, "another tag");
    tap_number(deliver_to(bench, 2, 0x1a, 0, UINT64_MAX), MISMATCH_NOT_ALLOWED, "another source");
    set_up_pairs(bench, 0, BENCH_BYTES);
    bench->receives[0].tagged = false;
    tap_number(deliver(bench, 0, 0), MISMATCH_NOT_ALLOWED, "a tagged message in a plain receive");
}

static void test_damage(struct bench *bench)
{
    static const struct {
        const char *name;
        struct message seen;
        enum mismatch mismatch;
    } examples[] = {
        {"intact", {.tag = 1, .bytes = {32, 0, 1}, .has_data = true, .data = 5}, MISMATCH_NONE},
        {"short",
         {.tag = 1, .bytes = {31, 0, 1}, .has_data = true, .data = 5},
         MISMATCH_WRONG_LENGTH},
        {"a wrong tag",
         {.tag = 3, .bytes = {32, 0, 1}, .has_data = true, .data = 5},
         MISMATCH_WRONG_TAG},
        {"wrong data",
         {.tag = 1, .bytes = {32, 0, 1}, .has_data = true, .data = 6},
         MISMATCH_WRONG_DATA},
        {"no data", {.tag = 1, .bytes = {32, 0, 1}, .data = 5}, MISMATCH_WRONG_DATA},
        {"shifted bytes",
         {.tag = 1, .bytes = {32, 8, 1}, .has_data = true, .data = 5},
         MISMATCH_WRONG_BYTES},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        set_up_pairs(bench, 0, BENCH_BYTES);
        bench->messages[0].has_data = true;
        bench->messages[0].data = 5;
        tap_number(bench_deliver(bench, &bench->receives[0], &examples[i].seen),
                   examples[i].mismatch, examples[i].name);
    }
}

int main(void)
{
    struct bench bench = {0};
    test_order(&bench);
    test_look_alikes(&bench);
    test_claims(&bench);
    test_allowing(&bench);
    test_damage(&bench);
    matching_clear(&bench.matching);
    return tap_done();
}
