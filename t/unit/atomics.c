/* The arithmetic of atomics, and the search for an order that explains what they fetched. */
#include "fabdiag/model/atomic_order.h"
#include "fabdiag/util/memory.h"
#include "tap.h"

#include <stdlib.h>

enum {
    MOST_EVENTS = 3001,
    SMALL_HISTORY = 6,
    RANDOM_HISTORIES = 20000,
};

static struct atomic_value value_of(enum atomic_type type, double number)
{
    struct atomic_value value;
    struct quantity quantity = {QUANTITY_REAL, .real = number};
    if (number == (double)(int64_t)number)
        quantity = (struct quantity){.integer = (int64_t)number};
    if (!atomic_value_from_number(type, quantity, &value))
        abort();
    return value;
}

static struct atomic_arguments atomic_of(enum atomic_op op, enum atomic_type type, double operand,
                                         double compare)
{
    return (struct atomic_arguments){op, type, value_of(type, operand), value_of(type, compare)};
}

static void test_arithmetic(void)
{
    static const struct {
        enum atomic_op op;
        enum atomic_type type;
        double target, operand, compare;
        const char *result;
    } examples[] = {
        {ATOMIC_SUM, ATOMIC_UINT8, 255, 2, 0, "1"},
        {ATOMIC_SUM, ATOMIC_INT8, 127, 1, 0, "-128"},
        {ATOMIC_DIFF, ATOMIC_UINT16, 0, 1, 0, "65535"},
        {ATOMIC_PROD, ATOMIC_INT128, -3, 5, 0, "-15"},
        {ATOMIC_PROD, ATOMIC_UINT128, 0x1p40, 0x1p40, 0, "0x00000000000100000000000000000000"},
        {ATOMIC_MIN, ATOMIC_INT32, 1, -1, 0, "-1"},
        {ATOMIC_MAX, ATOMIC_UINT32, 1, 4e9, 0, "4000000000"},
        {ATOMIC_LOR, ATOMIC_INT16, 8, 0, 0, "1"},
        {ATOMIC_LAND, ATOMIC_DOUBLE, 0.5, 2, 0, "1"},
        {ATOMIC_LXOR, ATOMIC_UINT64, 8, 4, 0, "0"},
        {ATOMIC_BOR, ATOMIC_UINT8, 12, 10, 0, "14"},
        {ATOMIC_BAND, ATOMIC_UINT8, 12, 10, 0, "8"},
        {ATOMIC_BXOR, ATOMIC_UINT8, 12, 10, 0, "6"},
        {ATOMIC_MSWAP, ATOMIC_UINT8, 0xf0, 0x0f, 0x3c, "204"},
        {ATOMIC_CSWAP, ATOMIC_FLOAT_COMPLEX, 2, 7, 2, "7"},
        {ATOMIC_CSWAP_NE, ATOMIC_INT64, 2, 7, 2, "2"},
        {ATOMIC_CSWAP_LE, ATOMIC_INT64, 2, 7, 2, "7"},
        {ATOMIC_CSWAP_LT, ATOMIC_INT64, 2, 7, -1, "7"},
        {ATOMIC_CSWAP_GE, ATOMIC_LONG_DOUBLE, 2, 7, 1.5, "2"},
        {ATOMIC_CSWAP_GT, ATOMIC_FLOAT, 2, 7, 2.5, "7"},
        {ATOMIC_SUM, ATOMIC_FLOAT16, 1.5, -0.25, 0, "1.25"},
        {ATOMIC_PROD, ATOMIC_LONG_DOUBLE_COMPLEX, 1.5, 4, 0, "6"},
        {ATOMIC_SUM, ATOMIC_FLOAT, 0x1p24, 1, 0, "unpredictable"},
        {ATOMIC_SUM, ATOMIC_DOUBLE, 0x1p62, 0x1p-20, 0, "unpredictable"},
        {ATOMIC_PROD, ATOMIC_FLOAT16, 1024, 1024, 0, "unpredictable"},
        {ATOMIC_PROD, ATOMIC_DOUBLE, -1, 0, 0, "unpredictable"},
        {ATOMIC_BOR, ATOMIC_DOUBLE, 1, 1, 0, "unpredictable"},
        {ATOMIC_MIN, ATOMIC_DOUBLE_COMPLEX, 1, 2, 0, "unpredictable"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        enum atomic_type type = examples[i].type;
        struct atomic_arguments atomic =
            atomic_of(examples[i].op, type, examples[i].operand, examples[i].compare);
        struct atomic_value value = value_of(type, examples[i].target);
        tap_text(atomic_apply(&atomic, &value) ? atomic_value_text(type, &value).text
                                               : "unpredictable",
                 examples[i].result,
                 phrase("%s of %s on %g", atomic_op_names[atomic.op], atomic_type_names[type],
                        examples[i].target)
                     .text);
    }
}

static uint64_t bits_of(enum atomic_type type, double number)
{
    uint64_t bits = 0;
    memcpy(&bits, value_of(type, number).bytes, sizeof bits);
    return bits;
}

static void test_formats(void)
{
    struct atomic_value value;
    tap_number(bits_of(ATOMIC_DOUBLE, -1.5), UINT64_C(0xbff8000000000000), "a double's bits");
    tap_number(bits_of(ATOMIC_FLOAT, 0.15625), 0x3e200000, "a float's");
    tap_number(bits_of(ATOMIC_FLOAT16, -2), 0xc000, "a float16's");
    tap_number(bits_of(ATOMIC_BFLOAT16, 1), 0x3f80, "a bfloat16's");
    tap_number(bits_of(ATOMIC_FLOAT8_E4M3, 1.5), 0x3c, "a float8_e4m3's");
    tap_number(bits_of(ATOMIC_FLOAT8_E5M2, 1.5), 0x3e, "a float8_e5m2's");
    tap_ok(!atomic_value_from_number(ATOMIC_INT8, (struct quantity){.integer = 128}, &value),
           "a number too large is refused");
    tap_ok(!atomic_value_from_number(ATOMIC_UINT64, (struct quantity){.integer = -1}, &value),
           "so is a negative one with no sign");
    tap_ok(!atomic_value_from_number(ATOMIC_FLOAT, (struct quantity){QUANTITY_REAL, .real = 0.1},
                                     &value),
           "and one that would be rounded");
}

static enum order_verdict search(struct atomic_event *events, size_t count, int64_t budget)
{
    return atomic_order_find(&(struct atomic_value){{0}}, events, count, &budget).verdict;
}

/* Three ranks add 1, 2 and 3 a thousand times each, in turn, and then the memory is read. */
static enum order_verdict race(bool fetches, int lost_updates, int64_t budget)
{
    struct atomic_arguments read = atomic_of(ATOMIC_READ, ATOMIC_UINT32, 0, 0);
    struct atomic_arguments sums[3];
    struct atomic_event *events = allocate(MOST_EVENTS, sizeof *events);
    int total = 0;
    for (int i = 0; i < MOST_EVENTS - 1; i++) {
        sums[i % 3] = atomic_of(ATOMIC_SUM, ATOMIC_UINT32, i % 3 + 1, 0);
        events[i] = (struct atomic_event){
            &sums[i % 3], fetches, value_of(ATOMIC_UINT32, total), 1, 2, NULL};
        total += i >= 1500 && i < 1500 + lost_updates ? 0 : i % 3 + 1;
    }
    events[MOST_EVENTS - 1] =
        (struct atomic_event){&read, true, value_of(ATOMIC_UINT32, total), 3, 4, NULL};
    enum order_verdict verdict = search(events, MOST_EVENTS, budget);
    free(events);
    return verdict;
}

static void test_races(void)
{
    const int64_t linear = INT64_C(16) * MOST_EVENTS;
    tap_number(race(true, 0, linear), ORDER_FOUND, "racing fetch-and-adds have their order");
    tap_number(race(true, 1, linear), ORDER_IMPOSSIBLE, "but not with an update lost");
    tap_number(race(false, 0, linear), ORDER_FOUND,
               "nor do sums that fetch nothing need a long search");
    tap_number(race(false, 1, linear), ORDER_IMPOSSIBLE, "to show a lost update");
    tap_number(race(true, 1, 100), ORDER_NOT_SEARCHED,
               "a search that is cut short concludes nothing");
}

/* Tries every order of the events that `left` has a bit for. */
// NOLINTNEXTLINE(misc-no-recursion): at most SMALL_HISTORY deep
static bool has_order(const struct atomic_event *events, unsigned left, struct atomic_value value)
{
    uint64_t deadline = MAY_NEVER_APPLY;
    for (int i = 0; i < SMALL_HISTORY; i++)
        deadline = left >> i & 1 ? SMALLER(deadline, events[i].applied_by) : deadline;
    for (int i = 0; deadline != MAY_NEVER_APPLY && i < SMALL_HISTORY; i++) {
        struct atomic_value after = value;
        if (left >> i & 1 && events[i].posted_at < deadline &&
            (!events[i].has_fetched || events[i].fetched.bytes[0] == value.bytes[0]) &&
            atomic_apply(events[i].atomic, &after) && has_order(events, left & ~(1U << i), after))
            return true;
    }
    return deadline == MAY_NEVER_APPLY;
}

static bool has_twins(const struct atomic_event *events)
{
    for (const struct atomic_event *a = events; a < events + SMALL_HISTORY; a++)
        for (const struct atomic_event *b = events; b < a; b++)
            if (a->atomic->op == b->atomic->op &&
                a->atomic->operand.bytes[0] == b->atomic->operand.bytes[0] &&
                a->has_fetched == b->has_fetched &&
                (!a->has_fetched || a->fetched.bytes[0] == b->fetched.bytes[0]))
                return true;
    return false;
}

static void test_against_every_order(void)
{
    static const enum atomic_op ops[] = {ATOMIC_SUM,   ATOMIC_SUM,  ATOMIC_BXOR, ATOMIC_MAX,
                                         ATOMIC_WRITE, ATOMIC_READ, ATOMIC_CSWAP};
    unsigned seed = 1;
    int possible = 0;
    int false_alarms = 0;
    int misses = 0;
    for (int round = 0; round < RANDOM_HISTORIES; round++) {
        struct atomic_arguments atomics[SMALL_HISTORY];
        struct atomic_event events[SMALL_HISTORY];
        for (int i = 0; i < SMALL_HISTORY; i++) {
            atomics[i] = atomic_of(ops[rand_r(&seed) % (round % COUNT_OF(ops) + 1)], ATOMIC_UINT8,
                                   1 + rand_r(&seed) % 2, 1);
            uint64_t posted_at = 2 * (uint64_t)(rand_r(&seed) % 5);
            bool fetches = rand_r(&seed) % 3 == 0;
            events[i] =
                (struct atomic_event){&atomics[i],
                                      fetches,
                                      value_of(ATOMIC_UINT8, rand_r(&seed) % 5),
                                      posted_at,
                                      !fetches && rand_r(&seed) % 4 == 0
                                          ? MAY_NEVER_APPLY
                                          : posted_at + 1 + 2 * (uint64_t)(rand_r(&seed) % 4),
                                      NULL};
        }
        bool expected = has_order(events, (1U << SMALL_HISTORY) - 1, (struct atomic_value){{0}});
        possible += expected;
        bool is_found = search(events, SMALL_HISTORY, INT64_MAX) == ORDER_FOUND;
        false_alarms += expected && !is_found;
        misses += !expected && is_found && !has_twins(events);
    }
    tap_number(false_alarms, 0, "on random histories, it finds an order wherever trying all does");
    tap_number(misses, 0, "and nowhere else, unless atomics that are alike trade their times");
    tap_ok(possible > RANDOM_HISTORIES / 5 && possible < RANDOM_HISTORIES * 4 / 5,
           "many of which have one, and many none");
}

int main(void)
{
    test_arithmetic();
    test_formats();
    test_races();
    test_against_every_order();
    return tap_done();
}
