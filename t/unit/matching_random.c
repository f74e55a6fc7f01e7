/* The matching model against a plain reference matcher, on seeded random histories. Messages reach
 * the reference after random delays, each sender's in order, and completions are shuffled. */
#include "bench.h"
#include "tap.h"

enum {
    HISTORIES = 20000,
    SENDERS = 3,
    TAGS = 3,
    NO_MATCH = -1,
};

struct history {
    struct bench bench;
    uint64_t random;
    uint64_t empty_in_four; /* how many messages in four have no bytes to tell them apart */
    bool has_arrived[BENCH_ROOM];
    bool is_taken[BENCH_ROOM];
    int arrivals[BENCH_ROOM];
    int arrival_count;
    int held[BENCH_ROOM]; /* by receive */
    bool is_complete[BENCH_ROOM];
    bool has_mismatch;
};

/* Knuth's generator, so that a seed means the same with any C library. */
static int below(struct history *history, int limit)
{
    history->random = history->random * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (int)(history->random >> 33) % limit;
}

static bool allows(const struct history *history, int receive_index, int message_index)
{
    const struct receive *receive = &history->bench.receives[receive_index];
    const struct message *message = &history->bench.messages[message_index];
    return (receive->source == ANY_PEER || receive->source == message->source) &&
           (receive->tag | receive->ignore) == (message->tag | receive->ignore);
}

static void offer(struct history *history, int receive, int message)
{
    if (history->held[receive] == NO_MATCH && !history->is_taken[message] &&
        allows(history, receive, message)) {
        history->held[receive] = message;
        history->is_taken[message] = true;
    }
}

static void send_one(struct history *history)
{
    if (history->bench.message_count == BENCH_ROOM)
        return;
    int32_t source = below(history, SENDERS);
    uint64_t tag = below(history, TAGS);
    bool is_empty = (uint64_t)below(history, 4) < history->empty_in_four;
    bench_send(&history->bench, source, tag, is_empty ? 0 : BENCH_BYTES);
}

static void post_one(struct history *history)
{
    int receive = history->bench.receive_count;
    if (receive == BENCH_ROOM)
        return;
    int32_t source = below(history, 2) ? ANY_PEER : below(history, SENDERS);
    uint64_t tag = below(history, TAGS);
    bench_post(&history->bench, source, tag, below(history, 4));
    history->held[receive] = NO_MATCH;
    for (int i = 0; i < history->arrival_count; i++)
        offer(history, receive, history->arrivals[i]);
}

static void let_one_arrive(struct history *history)
{
    int32_t source = below(history, SENDERS);
    for (int message = 0; message < history->bench.message_count; message++) {
        if (history->has_arrived[message] || history->bench.messages[message].source != source)
            continue;
        history->has_arrived[message] = true;
        history->arrivals[history->arrival_count++] = message;
        for (int receive = 0; receive < history->bench.receive_count; receive++)
            offer(history, receive, message);
        return;
    }
}

static void complete(struct history *history, int receive)
{
    struct bench *bench = &history->bench;
    if (receive >= bench->receive_count || history->held[receive] == NO_MATCH ||
        history->is_complete[receive] || history->has_mismatch)
        return;
    history->is_complete[receive] = true;
    history->has_mismatch =
        bench_deliver(bench, &bench->receives[receive], &bench->messages[history->held[receive]]) !=
        MISMATCH_NONE;
}

static void complete_one(struct history *history)
{
    complete(history, below(history, BENCH_ROOM));
}

static void complete_all(struct history *history)
{
    for (int i = 0; i < 4 * BENCH_ROOM; i++)
        complete_one(history);
    for (int receive = 0; receive < BENCH_ROOM; receive++)
        complete(history, receive);
}

static void play(struct history *history, bool completes_on_the_way)
{
    static void (*const moves[])(struct history *) = {send_one, post_one, let_one_arrive,
                                                      complete_one};
    bench_reset(&history->bench);
    for (int left = 4 + below(history, 80); left > 0; left--)
        moves[below(history, completes_on_the_way ? 4 : 3)](history);
}

/* Exchanges two messages of one sender between receives that allow both, if there are such. */
static bool plant_swap(struct history *history)
{
    const struct message *messages = history->bench.messages;
    for (int late = history->bench.receive_count - 1; late > 0; late--) {
        for (int early = 0; early < late; early++) {
            int first = history->held[early];
            int second = history->held[late];
            if (first == NO_MATCH || second == NO_MATCH ||
                messages[first].source != messages[second].source ||
                !allows(history, early, second) || !allows(history, late, first))
                continue;
            history->held[early] = second;
            history->held[late] = first;
            return true;
        }
    }
    return false;
}

static void test_legal_histories(uint64_t empty_in_four, const char *name)
{
    uint64_t alarms = 0;
    for (uint64_t seed = 1; seed <= HISTORIES; seed++) {
        struct history history = {.random = seed, .empty_in_four = empty_in_four};
        play(&history, true);
        complete_all(&history);
        if (history.has_mismatch && !alarms++)
            fprintf(stderr, "#   the first false alarm has the seed %" PRIu64 "\n", seed);
        matching_clear(&history.bench.matching);
    }
    tap_number(alarms, 0, name);
}

static void test_swaps(void)
{
    uint64_t planted = 0;
    uint64_t missed = 0;
    for (uint64_t seed = 1; seed <= HISTORIES; seed++) {
        struct history history = {.random = seed};
        play(&history, false);
        if (plant_swap(&history)) {
            planted++;
            complete_all(&history);
            if (!history.has_mismatch && !missed++)
                fprintf(stderr, "#   the first missed swap has the seed %" PRIu64 "\n", seed);
        }
        matching_clear(&history.bench.matching);
    }
    tap_ok(planted > HISTORIES / 4, "many histories have room for a swap");
    tap_number(missed, 0, "every planted swap raises a finding");
}

int main(void)
{
    test_legal_histories(0, "no legal history raises a finding");
    test_legal_histories(2, "nor when half of the messages look alike");
    test_legal_histories(4, "nor when all do");
    test_swaps();
    return tap_done();
}
