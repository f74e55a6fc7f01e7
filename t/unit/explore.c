/* What the oracle foresees for plans written by hand, what the generator draws, and symptoms. */
#include "../../src/explore/edits.h"
#include "../../src/explore/generator.h"
#include "../../src/explore/oracle.h"
#include "../../src/explore/symptom.h"
#include "fabdiag/scenario/selection.h"
#include "tap.h"

enum {
    DRAWN_PLANS = 1000
};

static const struct limits limits = {{64, 1 << 30, 4, UINT32_MAX, 4}, 16385};

static struct plan_step with(struct plan_step step, enum field field, uint64_t value)
{
    step_set(&step, field, value);
    return step;
}

static struct plan_step send_of(uint64_t rank, uint64_t size)
{
    return with(with(step_with(STEP_SEND, FIELD_RANK, rank), FIELD_TO, 1), FIELD_SIZE, size);
}

static struct plan_step receive_of(uint64_t size)
{
    return with(step_with(STEP_RECV, FIELD_RANK, 1), FIELD_SIZE, size);
}

static struct plan_step on(enum step_kind kind, uint32_t name)
{
    return step_with(kind, FIELD_FOR, BIT(name));
}

static struct plan_step to_rank(enum step_kind kind, uint64_t rank)
{
    return step_with(kind, FIELD_RANK, rank);
}

/* A step's name is its place. */
static size_t count_accepted(const struct plan_step *steps, size_t count, struct script *script)
{
    struct plan plan = {.ranks = 3, .count = count};
    for (size_t i = 0; i < count; i++) {
        plan.steps[i] = steps[i];
        plan.steps[i].name = (uint32_t)i;
    }
    oracle_write_script(&plan, &limits, &(struct triggers){0}, script);
    return plan.count;
}

static void expect_script(const char *name, const char *part, const struct plan_step *steps,
                          size_t count)
{
    struct script script;
    size_t accepted = count_accepted(steps, count, &script);
    char *written = script_text(&script, 0);
    char *text = text_format("%s%zu refused", written, count - accepted);
    tap_contains(text, part, name);
    free(text);
    free(written);
}

#define FORESEES(name, part, ...)                                      \
    expect_script(name, part, (const struct plan_step[]){__VA_ARGS__}, \
                  COUNT_OF(((const struct plan_step[]){__VA_ARGS__})))

static void test_matching(void)
{
    FORESEES("a matched receive must succeed", "wait: recv1\n0 refused", send_of(0, 8),
             receive_of(8), on(STEP_WAIT, 1));
    FORESEES("one with another tag must stay pending", "{for: recv1, expect: pending,",
             with(send_of(0, 8), FIELD_TAG, 1), with(receive_of(8), FIELD_TAG, 2),
             on(STEP_WAIT, 1));
    FORESEES("of one sender's messages the first is taken, so the second may wait",
             "wait: send1\n  - wait: {for: send2, expect: [ok, pending]", send_of(0, 8),
             send_of(0, 8), receive_of(8), on(STEP_WAIT, 0));
    FORESEES("of two senders' either may be", "{for: [send1, send2], expect: [ok, pending]",
             send_of(0, 8), send_of(2, 8), receive_of(8));
    FORESEES("a wildcard may take what a directed receive needs", "recv1], expect: [ok, pending]",
             send_of(0, 8), send_of(2, 8), receive_of(8), with(receive_of(8), FIELD_FROM, 2),
             on(STEP_WAIT, 3));
    FORESEES("but not once it has been seen to end", "wait: recv2\n0 refused", send_of(0, 8),
             receive_of(8), on(STEP_WAIT, 1), send_of(2, 8), with(receive_of(8), FIELD_FROM, 2),
             on(STEP_WAIT, 4));
    FORESEES("a certain truncation has its lengths", "expect: FI_ETRUNC, len: 8, olen: 56",
             send_of(0, 64), receive_of(8),
             with(with(on(STEP_WAIT, 1), FIELD_EXPECT, 0), FIELD_LEN, 0));
    FORESEES("and its send may fail", "{for: [send1, recv1], expect: [ok, error]}", send_of(0, 64),
             receive_of(8));
    FORESEES("a peek misses what a receive has spoken for", "expect: FI_ENOMSG",
             with(send_of(0, 8), FIELD_TAG, 1), with(receive_of(8), FIELD_TAG, 1),
             with(to_rank(STEP_PEEK, 1), FIELD_TAG, 1));
}

static void test_short_deadlines(void)
{
    struct plan_step steps[] = {with(send_of(0, 8), FIELD_TAG, 1),
                                with(to_rank(STEP_PEEK, 1), FIELD_TAG, 1),
                                with(receive_of(8), FIELD_TAG, 1)};
    struct script script;
    count_accepted(steps, COUNT_OF(steps), &script);
    char *text = script_text(&script, 1);
    tap_contains(text, "wait: {for: peek1, within: 1ns}\n  - recv",
                 "a peek that is only late fails before another step can");
    free(text);
}

static void test_traits(void)
{
    struct plan_step steps[] = {
        with(send_of(0, 8), FIELD_TAG, 1),
        with(with(receive_of(MULTI_NEVER_FULL), FIELD_MULTI, true), FIELD_MIN_FREE, MULTI_MIN_FREE),
        send_of(0, 8), on(STEP_CANCEL, 1), with(receive_of(8), FIELD_TAG, 1)};
    struct script script;
    count_accepted(steps, COUNT_OF(steps), &script);
    tap_ok(traits_have(script.traits, TRAIT_OVERTAKING),
           "a message that a multi-receive buffer must report overtakes one without a receive");
}

static void test_cancels_and_faults(void)
{
    FORESEES("a cancel must take an unmatched receive", "expect: FI_ECANCELED}", receive_of(8),
             on(STEP_CANCEL, 0), on(STEP_WAIT, 0));
    FORESEES("and races a message, even a later one", "expect: [ok, FI_ECANCELED]}", receive_of(8),
             on(STEP_CANCEL, 0), send_of(0, 8), on(STEP_WAIT, 0));
    FORESEES("a cancelled send may leave its receive pending", "{for: recv1, expect: [ok, pending]",
             send_of(0, 8), on(STEP_CANCEL, 0), receive_of(8), on(STEP_WAIT, 2));
    FORESEES("a paused sender holds up a receive, until it resumes",
             "pending], within: 3ms}\n  - resume: 0\n  - wait: recv1\n", send_of(0, 8),
             to_rank(STEP_PAUSE, 0), receive_of(8), on(STEP_WAIT, 2));
    FORESEES("anything may become of a lost sender's message", "expect: [ok, error, pending]",
             send_of(0, 8), to_rank(STEP_CLOSE, 0), receive_of(8));
    FORESEES("a frozen rank cannot confirm delivery", "expect: pending,", receive_of(8),
             to_rank(STEP_FREEZE, 1), with(send_of(0, 8), FIELD_COMPLETION, COMPLETION_DELIVERY),
             on(STEP_WAIT, 2));
    struct plan_step pool =
        with(with(receive_of(MULTI_NEVER_FULL), FIELD_MULTI, true), FIELD_MIN_FREE, MULTI_MIN_FREE);
    FORESEES("a multi-receive buffer reports its messages before it is cancelled",
             "messages: 1}\n  - cancel: recv1", pool, send_of(0, 8), on(STEP_CANCEL, 0));
    FORESEES("a killed rank posts nothing", "kill: 0\n1 refused", to_rank(STEP_KILL, 0),
             send_of(0, 8));
}

static void test_memory(void)
{
    struct plan_step alloc = with(to_rank(STEP_ALLOC, 0), FIELD_SIZE, 4096);
    struct plan_step send = with(send_of(0, 8), FIELD_BUFFER, 0);
    struct plan_step remap = with(step_with(STEP_REMAP, FIELD_BUFFER, 0), FIELD_HOW, REMAP_MUNMAP);
    struct plan_step region = step_with(STEP_REGISTER, FIELD_BUFFER, 0);
    struct plan_step write = with(with(to_rank(STEP_WRITE, 1), FIELD_REGION, 1), FIELD_SIZE, 4096);
    FORESEES("a buffer in use is not remapped", "1 refused", alloc, send, receive_of(8), remap);
    FORESEES("until a wait has seen its send end", "how: munmap}\n0 refused", alloc, send,
             receive_of(8), on(STEP_WAIT, 1), remap);
    FORESEES("nor is a registered one", "1 refused", alloc, region, remap);
    FORESEES("a write past the end must fail, and ends its ranks' part",
             "expect: error}\n1 refused", alloc, region, with(write, FIELD_OFFSET, 1),
             receive_of(8));
}

static void test_sets_of_traits(void)
{
    unsigned distinct = 0;
    for (int one = 0; one < TRAIT_COUNT; one++)
        for (int other = 0; other < TRAIT_COUNT; other++)
            distinct += traits_overlap(TRAITS(one), TRAITS(other)) == (one == other) &&
                        traits_include(TRAITS(one), TRAITS(one, other)) == (one == other);
    tap_number(distinct, (uint64_t)TRAIT_COUNT * TRAIT_COUNT, "no two traits share a bit");
}

static struct plan_step atomic_of(uint64_t rank, enum atomic_op op, enum atomic_type type)
{
    return with(with(with(to_rank(STEP_ATOMIC, rank), FIELD_REGION, 1), FIELD_OP, op), FIELD_TYPE,
                type);
}

static void test_atomics(void)
{
    struct plan_step alloc = with(to_rank(STEP_ALLOC, 0), FIELD_SIZE, 4096);
    struct plan_step region = step_with(STEP_REGISTER, FIELD_BUFFER, 0);
    struct plan_step deregister = step_with(STEP_DEREGISTER, FIELD_REGION, 1);
    struct plan_step sum = atomic_of(1, ATOMIC_SUM, ATOMIC_INT32);
    struct plan_step fetch = with(sum, FIELD_FETCH, true);
    FORESEES("an operand may be negative", "value: -3}\n0 refused", alloc, region,
             with(sum, FIELD_VALUE, (uint64_t)-3));
    FORESEES("but not for an unsigned type", "1 refused", alloc, region,
             with(atomic_of(1, ATOMIC_SUM, ATOMIC_UINT8), FIELD_VALUE, (uint64_t)-3));
    FORESEES("an atomic must be aligned", "1 refused", with(alloc, FIELD_MISALIGN, 1), region, sum);
    FORESEES("a plain atomic may use its region after its completion", "1 refused", alloc, region,
             sum, on(STEP_WAIT, 2), deregister);
    FORESEES("a fetching one does not", "0 refused", alloc, region, fetch, on(STEP_WAIT, 2),
             deregister);
    FORESEES("it must fail without the right to read", "expect: error}\n0 refused", alloc,
             with(region, FIELD_ACCESS, ACCESS_REMOTE_WRITE), fetch);
    FORESEES("a plain one need not report an error, so it stays in bounds", "1 refused", alloc,
             region, with(sum, FIELD_OFFSET, 4096));
    FORESEES("one that may not be posted excuses no other operation", "1 refused", alloc, region,
             receive_of(8), with(with(fetch, FIELD_OFFSET, 4096), FIELD_IF_VALID, true));
    struct plan_step race[] = {alloc, region, fetch, atomic_of(2, ATOMIC_SUM, ATOMIC_INT32)};
    struct script script;
    count_accepted(race, COUNT_OF(race), &script);
    tap_ok(traits_have(script.traits, TRAIT_ATOMIC_RACE), "the atomics of two ranks race");
}

static bool offer_if_plainer(void *context, struct plan *edited)
{
    struct plan *best = context;
    struct script before;
    struct script after;
    oracle_write_script(best, &limits, &(struct triggers){0}, &before);
    if (!oracle_write_script(edited, &limits, &(struct triggers){0}, &after) ||
        edited->count < best->count || plan_cost(edited, &after) >= plan_cost(best, &before))
        return true;
    *best = *edited;
    return false;
}

static void test_plainer_atomics(void)
{
    struct plan_step swap =
        with(with(atomic_of(1, ATOMIC_CSWAP_GT, ATOMIC_DOUBLE), FIELD_COMPARE, 3), FIELD_VALUE,
             (uint64_t)-2);
    struct plan best = {.ranks = 2,
                        .count = 3,
                        .steps = {with(to_rank(STEP_ALLOC, 0), FIELD_SIZE, 4096),
                                  step_with(STEP_REGISTER, FIELD_BUFFER, 0),
                                  with(with(swap, FIELD_ELEMENTS, 8), FIELD_IOV, 3)}};
    for (uint32_t i = 0; i < best.count; i++)
        best.steps[i].name = i;
    for (struct plan plan = best;
         !edit_one_value(&plan, (struct edit_sink){offer_if_plainer, &best});)
        plan = best;
    expect_script("edits lead to the plainest atomic", "region1, op: sum, type: uint64}",
                  best.steps, best.count);
}

static bool is_legal(char *text)
{
    struct error error = {0};
    struct scenario_file *file =
        scenario_file_parse("drawn", "drawn", (struct bytes){text, strlen(text)}, NULL, &error);
    struct scenario_case point = {0};
    struct selected_case selected = {0};
    if (file)
        scenario_case_init(&point, file->scenarios, 0);
    bool ok = file && selection_take_case(&point, "", &selected, &error);
    if (!ok)
        fprintf(stderr, "%s\n%s", error.text, text);
    scenario_case_clear(ok ? &selected.point : &point);
    scenario_file_free(file);
    return ok;
}

struct coverage {
    uint64_t legal;
    uint64_t replayed;
    struct traits traits;
    uint64_t operators;
    uint64_t types;
    uint64_t ranks;
};

static struct coverage measure_coverage(unsigned focus, const struct triggers *avoided)
{
    struct generator generator = {1, focus, &limits, avoided};
    struct coverage coverage = {0};
    struct plan plan;
    struct script script;
    for (uint64_t number = 1;
         number <= DRAWN_PLANS && generator_draw(&generator, number, &plan, &script); number++) {
        char *drawn = script_text(&script, 1);
        oracle_write_script(&plan, &limits, avoided, &script);
        char *texts[] = {script_text(&script, 1), script_text(&script, 0)};
        coverage.legal += is_legal(texts[0]) && is_legal(texts[1]);
        coverage.replayed += text_equal(drawn, texts[0]);
        for (int trait = 0; trait < TRAIT_COUNT; trait++)
            traits_add_if(&coverage.traits, traits_have(script.traits, trait), trait);
        for (const struct plan_step *step = plan.steps; step < plan.steps + plan.count; step++) {
            coverage.operators |= step_is_atomic(step) ? BIT(step->values[FIELD_OP]) : 0;
            coverage.types |= step_is_atomic(step) ? BIT(step->values[FIELD_TYPE]) : 0;
        }
        coverage.ranks |= BIT(script.ranks);
        free(drawn);
        free(texts[0]);
        free(texts[1]);
    }
    return coverage;
}

static void test_generator(void)
{
    struct coverage all = measure_coverage(BIT(SUBJECT_COUNT) - 1, &(struct triggers){0});
    tap_number(all.legal, DRAWN_PLANS,
               "every plan that is drawn passes lint, with either deadlines");
    tap_number(all.replayed, DRAWN_PLANS, "and replays as it was drawn");
    tap_number(traits_count(all.traits), TRAIT_COUNT, "every trait is drawn");
    struct coverage atomics = measure_coverage(BIT(SUBJECT_ATOMIC), &(struct triggers){0});
    tap_number(atomics.legal, DRAWN_PLANS, "every plan with atomics passes lint");
    tap_number(atomics.operators, BIT(ATOMIC_OP_COUNT) - 1, "every atomic operator is drawn");
    tap_number(atomics.types, BIT(ATOMIC_TYPE_COUNT) - 1, "and every type");
    tap_number(all.ranks, BIT(2) | BIT(3) | BIT(4), "on two to four ranks");
    struct traits set = TRAITS(TRAIT_TRUNCATION);
    struct coverage narrow =
        measure_coverage(BIT(SUBJECT_RENDEZVOUS), &(struct triggers){{&set, 1, 1}});
    tap_ok(traits_have(narrow.traits, TRAIT_PEEK) &&
               !traits_overlap(narrow.traits, TRAITS(TRAIT_TRUNCATION, TRAIT_KILL, TRAIT_ATOMIC)),
           "a trigger is avoided, and a focus leaves out other subjects");
}

static bool are_alike(const char *one, const char *other)
{
    struct result result = {.verdict = VERDICT_FAIL, .kind = FAILURE_CORRUPT, .message = one};
    struct phrase first = symptom_of(&result);
    result.message = other;
    return text_equal(first.text, symptom_of(&result).text);
}

int main(void)
{
    test_matching();
    test_short_deadlines();
    test_traits();
    test_cancels_and_faults();
    test_memory();
    test_sets_of_traits();
    test_atomics();
    test_plainer_atomics();
    test_generator();
    const char *message = "on rank 1, the receive of 8 bytes ('recv1') reported len 0 instead of 8";
    tap_ok(are_alike(message, "on rank 2, the receive of 1 MiB from rank 0, tag 0x1f (line 9, "
                              "number 2 of 3) reported len 0 instead of 7"),
           "a symptom ignores ranks, sizes, tags and ids");
    tap_ok(!are_alike(message,
                      "on rank 1, the receive of 8 bytes ('recv1') reported olen 0 instead of 8"),
           "but not what went wrong");
    tap_ok(
        are_alike(
            "the fetching atomic of 8 bytes to rank 0, sum of uint64 ('atomic1') ended with ok",
            "the comparing atomic of 8 bytes to rank 0, cswap of double ('atomic1') ended with ok"),
        "it ignores an atomic's form, operator and type");
    tap_ok(!are_alike("the read of 8 bytes ended with ok", "the write of 8 bytes ended with ok"),
           "but tells a read from a write");
    return tap_done();
}
