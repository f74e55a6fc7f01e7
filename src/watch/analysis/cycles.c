/* Ranks that wait for each other. */
#include "fabdiag/watch/analysis/findings.h"

enum {
    MOST_NAMED = 12,
    /* With fewer, there is time for work between two of them. */
    FEWEST_CALLS_TO_SPIN = 2000,
};

enum mark {
    UNVISITED,
    ON_PATH,
    FINISHED,
};

struct stop {
    const struct party *party;
    size_t next_claim;
};

struct search {
    const struct parties *parties;
    enum mark *marks;
    ARRAY(struct stop) path;
};

/* The cycle is the path's end, from that party on. Its ranks are in no other that is reported. */
static void add_cycle(struct search *search, const struct party *first, struct findings *findings)
{
    size_t start = search->path.count - 1;
    while (search->path.items[start].party != first)
        start--;
    size_t length = search->path.count - start;
    struct phrase words =
        phrase(length > 1 ? "wait for each other in a cycle: " : "waits for itself: ");
    for (size_t i = 0; i < SMALLER(length, MOST_NAMED); i++)
        text_append(words.text, sizeof words.text, "%d -> ",
                    search->path.items[start + i].party->rank);
    text_append(words.text, sizeof words.text, "%s%d", length > MOST_NAMED ? "... -> " : "",
                first->rank);
    bool all_spin = true;
    for (size_t i = start; i < search->path.count; i++) {
        const json_t *state = search->path.items[i].party->state;
        all_spin &= json_get_flag(state, "blocks") ||
                    json_get_integer(state, "calls_per_s") >= FEWEST_CALLS_TO_SPIN;
    }
    if (!all_spin)
        text_append(words.text, sizeof words.text,
                    "; but not all poll without pause, so they may just be computing");
    for (size_t i = start; i < search->path.count; i++) {
        findings_add(findings,
                     (struct remark){"cycle", search->path.items[i].party, .predicate = words});
        search->marks[search->path.items[i].party - search->parties->all.items] = FINISHED;
    }
    search->path.count = start;
}

void findings_add_cycles(struct findings *findings, const struct parties *parties,
                         wait_finder *awaited_by)
{
    struct search search = {parties, .marks = allocate(parties->all.count + 1, sizeof(enum mark))};
    ARRAY_EACH(root, parties->all) {
        if (search.marks[root - parties->all.items] == UNVISITED)
            ARRAY_PUSH(search.path, (struct stop){root, 0});
        while (search.path.count) {
            struct stop *last = &search.path.items[search.path.count - 1];
            bool is_done = last->next_claim == last->party->claims.count;
            search.marks[last->party - parties->all.items] = is_done ? FINISHED : ON_PATH;
            search.path.count -= is_done;
            const struct party *next =
                is_done ? NULL : awaited_by(&last->party->claims.items[last->next_claim++]);
            if (next && search.marks[next - parties->all.items] == ON_PATH)
                add_cycle(&search, next, findings);
            else if (next && search.marks[next - parties->all.items] == UNVISITED)
                ARRAY_PUSH(search.path, (struct stop){next, 0});
        }
    }
    free(search.marks);
    free(search.path.items);
}
