/* Pairs that ran together have shared switches, and perhaps CPUs, so an outlier proves nothing
 * until it has been seen alone. */
#include "rail.h"

enum {
    /* Noise can explain a small shortfall twice. */
    RETESTS_OF_FAR_OUTLIER = 2,
    RETESTS_OF_NEAR_OUTLIER = 4,
    /* So many bad pairs of one node stand for its other outliers. */
    ENOUGH_BAD_PAIRS = 3,
};

struct tally {
    uint32_t measured;
    uint32_t outliers; /* that have not been cleared */
    uint32_t confirmed;
};

static int worst_first(const void *left, const void *right)
{
    const struct link_pair *a = *(struct link_pair *const *)left;
    const struct link_pair *b = *(struct link_pair *const *)right;
    if (a->fault != b->fault)
        return COMPARE(b->fault, a->fault);
    int order = COMPARE(slower_rate(&a->first), slower_rate(&b->first));
    return order ? order : COMPARE(a, b);
}

/* Whether it is also slow beside the best pair just now, which it is not in a bad time for all. */
static bool is_slow_beside_best(const struct rail *rail, const struct link_reading *outlier,
                                struct tester tester)
{
    const struct link_pair *best = NULL;
    ARRAY_EACH(pair, rail->pairs)
        if (pair->fault == FAULT_NONE &&
            (!best || slower_rate(&pair->first) > slower_rate(&best->first)))
            best = pair;
    if (!best || tester.has_given_limits)
        return true;
    if (outlier->was_starved)
        return false;
    struct link_reading control = {0};
    bool has_control =
        tester.measure(tester.context, rail, best, &control) && control.fault == FAULT_NONE;
    json_decref(control.message);
    return has_control && norms_is_slow_beside(&rail->norms, outlier, &control);
}

/* False if the run has been stopped. */
static bool retest(const struct rail *rail, struct link_pair *pair, struct tester tester)
{
    enum link_fault fault = FAULT_SLOW;
    for (int round = 0; fault == FAULT_SLOW && round < (norms_is_far(&rail->norms, &pair->retest) &&
                                                                !pair->retest.was_starved
                                                            ? RETESTS_OF_FAR_OUTLIER
                                                            : RETESTS_OF_NEAR_OUTLIER);
         round++) {
        if (!tester.measure(tester.context, rail, pair, &pair->retest))
            return false;
        fault = norms_judge(&rail->norms, &pair->retest);
    }
    if (fault == FAULT_NONE) {
        pair->standing = STANDING_CLEARED;
    } else if (fault != FAULT_UNMEASURED &&
               (fault != FAULT_SLOW || is_slow_beside_best(rail, &pair->retest, tester))) {
        pair->standing = STANDING_BAD;
        pair->fault = fault;
    }
    return true;
}

static bool is_confirmed_bad(struct tally tally)
{
    return tally.confirmed >= ENOUGH_BAD_PAIRS && 2 * tally.outliers > tally.measured;
}

void rail_retest(struct rail *rail, struct tester tester)
{
    struct tally *tallies = allocate(json_array_size(rail->ends), sizeof *tallies);
    ARRAY(struct link_pair *) doubted = {0};
    ARRAY_EACH(pair, rail->pairs) {
        for (int side = 0; side < 2; side++) {
            tallies[pair->ends[side]].measured += pair->fault != FAULT_UNMEASURED;
            tallies[pair->ends[side]].outliers += pair->standing != STANDING_GOOD;
        }
        if (pair->standing == STANDING_DOUBTED)
            ARRAY_PUSH(doubted, pair);
    }
    if (doubted.count)
        qsort(doubted.items, doubted.count, sizeof *doubted.items, worst_first);
    ARRAY_EACH(entry, doubted) {
        struct link_pair *pair = *entry;
        struct tally *sides[] = {&tallies[pair->ends[0]], &tallies[pair->ends[1]]};
        if (is_confirmed_bad(*sides[0]) || is_confirmed_bad(*sides[1])) {
            pair->standing = STANDING_BAD;
            continue;
        }
        if (tester.most_pairs-- > 0 && !retest(rail, pair, tester))
            break;
        for (int side = 0; side < 2; side++) {
            sides[side]->confirmed += pair->standing == STANDING_BAD;
            sides[side]->outliers -= pair->standing == STANDING_CLEARED;
        }
    }
    free(doubted.items);
    free(tallies);
}
