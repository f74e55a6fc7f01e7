#include "fabdiag/model/atomic_order.h"

#include "fabdiag/util/memory.h"

#include <stdlib.h>
#include <string.h>

/* Events that do and fetch the same. Any of them can stand for any other, so they are applied in
 * one fixed order, and a count says how far that has got. */
struct group {
    struct atomic_event *next;
    const struct atomic_event *end;
};

/* An event with its group, in a list by time. */
struct timed {
    uint64_t time;
    const struct atomic_event *event;
    struct group *group;
};

/* Where the search stands after some events. */
struct state {
    struct atomic_value value;
    bool is_known;
    bool was_lost;         /* on the way here, a known value became unknown */
    struct group *applied; /* that led here */
    uint64_t signature;    /* of the set of events applied */
    size_t due;            /* in `deadlines`: the first event not yet applied */
    size_t first_fetch;    /* the same in `fetches` */
    /* The groups still to try from here: a range of those that fetch, then all the others. */
    size_t choice;
    size_t fetching_end;
    bool is_exhausted;
};

struct search {
    ARRAY(struct group) groups; /* first those that fetch, by what they fetched */
    size_t fetching_count;
    ARRAY(struct timed) deadlines; /* the events that must be applied, by applied_by */
    ARRAY(struct timed) fetches;   /* those that fetch, by posted_at */
    ARRAY(struct state) path;
    uint64_t *visited; /* a hash set, in which 0 is free */
    size_t visited_count;
    size_t visited_room;
    int64_t *budget;
};

static int compare_deeds(const struct atomic_event *a, const struct atomic_event *b)
{
    int order = COMPARE(b->has_fetched, a->has_fetched);
    if (!order && a->has_fetched)
        order = memcmp(&a->fetched, &b->fetched, sizeof a->fetched);
    return order ? order : memcmp(a->atomic, b->atomic, sizeof *a->atomic);
}

static int compare_events(const void *one, const void *other)
{
    const struct atomic_event *a = one;
    const struct atomic_event *b = other;
    int order = compare_deeds(a, b);
    return order ? order : COMPARE(a->applied_by, b->applied_by);
}

/* Also for `struct timed`, which starts with its time. */
static int compare_times(const void *one, const void *other)
{
    return COMPARE(*(const uint64_t *)one, *(const uint64_t *)other);
}

/* In any order, a group's n-th event comes after its n-th posting and before its n-th deadline.
 * Asking only that is a little lenient, and spares the search from telling them apart. */
static void pair_times(struct group group)
{
    size_t count = (size_t)(group.end - group.next);
    uint64_t *times = allocate(count, sizeof *times);
    for (size_t i = 0; i < count; i++)
        times[i] = group.next[i].posted_at;
    qsort(times, count, sizeof *times, compare_times);
    for (size_t i = 0; i < count; i++)
        group.next[i].posted_at = times[i];
    free(times);
}

static void index_events(struct search *search, struct atomic_event *events, size_t count)
{
    qsort(events, count, sizeof *events, compare_events);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && !compare_deeds(&events[first], &events[end]))
            end++;
        ARRAY_PUSH(search->groups, (struct group){events + first, events + end});
        search->fetching_count += events[first].has_fetched;
    }
    ARRAY_RESERVE(search->deadlines, 1);
    ARRAY_RESERVE(search->fetches, 1);
    ARRAY_EACH(group, search->groups) {
        pair_times(*group);
        for (const struct atomic_event *event = group->next; event < group->end; event++) {
            if (event->applied_by != MAY_NEVER_APPLY)
                ARRAY_PUSH(search->deadlines, (struct timed){event->applied_by, event, group});
            if (event->has_fetched)
                ARRAY_PUSH(search->fetches, (struct timed){event->posted_at, event, group});
        }
    }
    qsort(search->deadlines.items, search->deadlines.count, sizeof(struct timed), compare_times);
    qsort(search->fetches.items, search->fetches.count, sizeof(struct timed), compare_times);
}

/* The finaliser of SplitMix64. */
static uint64_t mix(uint64_t word)
{
    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

static uint64_t *find_slot(uint64_t *slots, size_t room, uint64_t key)
{
    size_t at = (key >> 1) % room;
    while (slots[at] && slots[at] != key)
        at = (at + 1) % room;
    return &slots[at];
}

/* False if the search has been in this state before, and so found nothing beyond it. */
static bool visit(struct search *search, const struct state *state)
{
    uint64_t words[sizeof state->value / sizeof(uint64_t)];
    memcpy(words, &state->value, sizeof words);
    uint64_t key = state->signature;
    for (size_t i = 0; state->is_known && i < COUNT_OF(words); i++)
        key = mix(key + words[i] + 1);
    if (2 * search->visited_count >= search->visited_room) {
        size_t room = 4 * search->visited_room + 16;
        uint64_t *slots = allocate(room, sizeof *slots);
        for (size_t i = 0; i < search->visited_room; i++)
            *find_slot(slots, room, search->visited[i]) = search->visited[i];
        free(search->visited);
        search->visited = slots;
        search->visited_room = room;
    }
    uint64_t *slot = find_slot(search->visited, search->visited_room, key | 1);
    bool is_new = !*slot;
    search->visited_count += is_new;
    *slot = key | 1;
    return is_new;
}

static bool may_come_next(const struct search *search, const struct state *state,
                          const struct group *group)
{
    --*search->budget;
    return group->next < group->end &&
           group->next->posted_at < search->deadlines.items[state->due].time;
}

/* Of the groups that fetch: how many fetched less than the value or, with `bound` 1, no more. */
static size_t count_below(const struct search *search, const struct atomic_value *value, int bound)
{
    size_t low = 0;
    for (size_t high = search->fetching_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (memcmp(&search->groups.items[middle].end[-1].fetched, value, sizeof *value) < bound)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* One that fetches the present value and leaves it as it is loses nothing by going first. */
static struct group *find_mere_read(const struct search *search, const struct state *state)
{
    for (size_t i = state->choice; state->is_known && i < state->fetching_end; i++) {
        struct group *group = &search->groups.items[i];
        struct atomic_value after = state->value;
        if (may_come_next(search, state, group) && atomic_apply(group->next->atomic, &after) &&
            !memcmp(&after, &state->value, sizeof after))
            return group;
    }
    return NULL;
}

/* The event that is due may go first if all that could precede it commute with it and do not fetch.
 */
static struct group *find_commuting(const struct search *search, const struct state *state)
{
    const struct timed *due = &search->deadlines.items[state->due];
    if (state->first_fetch < search->fetches.count &&
        search->fetches.items[state->first_fetch].time < due->time)
        return NULL;
    for (size_t i = search->fetching_count; i < search->groups.count; i++) {
        const struct group *group = &search->groups.items[i];
        if (group != due->group && may_come_next(search, state, group) &&
            !atomics_commute(group->next->atomic, due->event->atomic))
            return NULL;
    }
    return due->group;
}

/* The next group to try from the state, or NULL. */
static struct group *choose(const struct search *search, struct state *state)
{
    while (!state->is_exhausted) {
        if (state->choice == state->fetching_end)
            state->choice = search->fetching_count;
        if (state->choice == search->groups.count)
            break;
        struct group *group = &search->groups.items[state->choice++];
        if (may_come_next(search, state, group))
            return group;
    }
    return NULL;
}

static size_t skip_applied(const struct timed *list, size_t count, size_t at)
{
    while (at < count && list[at].event < list[at].group->next)
        at++;
    return at;
}

static struct state apply_next(const struct search *search, struct state state, struct group *group)
{
    const struct atomic_event *event = group->next++;
    bool was_known = state.is_known || event->has_fetched;
    if (event->has_fetched)
        state.value = event->fetched;
    state.is_known = (was_known || event->atomic->op == ATOMIC_WRITE) &&
                     atomic_apply(event->atomic, &state.value);
    state.was_lost |= was_known && !state.is_known;
    state.applied = group;
    state.signature += mix((uintptr_t)event);
    state.due = skip_applied(search->deadlines.items, search->deadlines.count, state.due);
    state.first_fetch =
        skip_applied(search->fetches.items, search->fetches.count, state.first_fetch);
    return state;
}

/* Adds a state to the path, and returns the first group to try from it. */
static struct group *enter(struct search *search, struct state state)
{
    state.choice = state.is_known ? count_below(search, &state.value, 0) : 0;
    state.fetching_end =
        state.is_known ? count_below(search, &state.value, 1) : search->fetching_count;
    struct group *only = find_mere_read(search, &state);
    only = only ? only : find_commuting(search, &state);
    state.is_exhausted = only || !visit(search, &state);
    struct group *first = only ? only : choose(search, &state);
    ARRAY_PUSH(search->path, state);
    return first;
}

/* Goes back to the last state that has a group left to try; NULL if none has. */
static struct group *go_back(struct search *search)
{
    struct group *group = NULL;
    while (!group && search->path.count > 1) {
        search->path.items[--search->path.count].applied->next--;
        group = choose(search, &search->path.items[search->path.count - 1]);
    }
    return group;
}

struct order_result atomic_order_find(const struct atomic_value *initial,
                                      struct atomic_event *events, size_t count, int64_t *budget)
{
    struct search search = {.budget = budget};
    struct order_result result = {.verdict = ORDER_NOT_SEARCHED};
    struct state state = {initial ? *initial : (struct atomic_value){{0}}, .is_known = initial};
    index_events(&search, events, count);
    while (state.due < search.deadlines.count && --*budget > 0) {
        struct group *group = enter(&search, state);
        const struct atomic_event *due = search.deadlines.items[state.due].event;
        if (state.is_known && due->has_fetched && search.path.count > result.applied)
            result =
                (struct order_result){ORDER_NOT_SEARCHED, due, state.value, search.path.count - 1};
        group = group ? group : go_back(&search);
        if (!group) {
            result.verdict = ORDER_IMPOSSIBLE;
            break;
        }
        state = apply_next(&search, search.path.items[search.path.count - 1], group);
    }
    if (state.due == search.deadlines.count)
        result.verdict = state.was_lost ? ORDER_FOUND_IN_PART : ORDER_FOUND;
    free(search.groups.items);
    free(search.deadlines.items);
    free(search.fetches.items);
    free(search.path.items);
    free(search.visited);
    return result;
}
