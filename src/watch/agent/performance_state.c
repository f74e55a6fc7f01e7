#include "performance_state.h"

#include "fabdiag/protocol/sample.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/watch/analysis/stragglers.h"
#include "mpi_state.h"
#include "process_table.h"

enum {
    /* So few may have been suspensions of the whole job, which only one rank spent at work. */
    MOST_CHANCE_SLEEPS = 3
};

static double seconds_of(uint64_t time_ns)
{
    return (double)time_ns / SECOND;
}

static double steady_work_s(const struct watched_times *times)
{
    double work_s =
        seconds_of(times->computed_ns) + seconds_of(times->slept_ns) -
        seconds_of(times->longest_work_ns) -
        (times->long_sleeps <= MOST_CHANCE_SLEEPS ? seconds_of(times->long_slept_ns) : 0);
    return LARGER(work_s, 0);
}

/* The others may only drive progress, which is all waiting. */
static const struct watched_thread *busiest_thread(const struct watch_page *watched)
{
    const struct watched_thread *busiest = watched->threads;
    for (const struct watched_thread *each = busiest; each < watched->threads + PAGE_THREADS;
         each++)
        if (each->times.computed_ns + each->times.slept_ns >
            busiest->times.computed_ns + busiest->times.slept_ns)
            busiest = each;
    return busiest;
}

/* The thread counts a wait in MPI only when it is over. */
static void add_current_wait(const struct process *process, const struct watched_thread *thread,
                             struct performance *performance)
{
    int64_t since_ns = thread->times.settled_ns;
    int64_t until_ns = process->started_ns + process->now_ms * MILLISECOND;
    struct rank_mpi mpi = mpi_state_of(process);
    if (since_ns <= 0 || since_ns >= until_ns || mpi.has_finalized)
        return;
    double seconds = seconds_of(until_ns - since_ns);
    int peer = mpi.call.source != MPI_ARGUMENT_NONE ? mpi.call.source : mpi.call.destination;
    performance->elapsed_s += seconds;
    if (!thread->mpi.is_inside)
        return;
    performance->waited_s += seconds;
    if (peer >= 0 && mpi.call.communicator == COMMUNICATOR_WORLD)
        performance_add_awaited(performance, (struct awaited_rank){peer, seconds});
}

json_t *performance_state(const struct process *process)
{
    const struct watch_page *watched = process->watched;
    const struct watched_thread *thread = busiest_thread(watched);
    const struct watched_times *times = &thread->times;
    struct performance performance = {
        .elapsed_s = seconds_of(times->elapsed_ns),
        .waited_s = seconds_of(times->waited_ns),
        .worked_s = seconds_of(times->computed_ns) + seconds_of(times->slept_ns),
        .steady_work_s = steady_work_s(times),
        .waits = (int64_t)(times->waits & INT64_MAX),
        .retries = (int64_t)(page_total(&watched->page, COUNTER_RETRIES) & INT64_MAX),
        .registrations = (int64_t)(page_total(&watched->page, COUNTER_REGISTRATIONS) & INT64_MAX)};
    add_current_wait(process, thread, &performance);
    for (size_t part = 0; part < PAGE_THREADS; part++)
        for (size_t i = 0; i < WATCH_SIZES; i++)
            performance.sizes[i] += (int64_t)(watched->threads[part].sizes[i] & INT64_MAX >> 12);
    json_t *names = json_array();
    for (size_t i = 0; i < WATCH_AWAITED; i++) {
        struct watched_wait wait = times->awaited[i];
        if (wait.key > 0)
            performance_add_awaited(&performance,
                                    (struct awaited_rank){wait.key - 1, seconds_of(wait.time_ns)});
        if (wait.key < 0)
            json_array_append_new(
                names, json_pack("[If]", (json_int_t)watch_page_name_of(watched, -1 - wait.key),
                                 seconds_of(wait.time_ns)));
    }
    json_t *json = performance_encode(&performance);
    json_object_set_new(json, "awaited_names", names);
    return json;
}

struct performance performance_state_read(const json_t *json, name_resolver *resolve, void *context)
{
    struct performance performance = performance_decode(json, 0, "");
    const json_t *entry = NULL;
    for (size_t i = 0; (entry = json_array_get(json_object_get(json, "awaited_names"), i)); i++) {
        int rank = resolve(context, (uint64_t)json_integer_value(json_array_get(entry, 0)));
        if (rank >= 0)
            performance_add_awaited(
                &performance,
                (struct awaited_rank){rank, json_number_value(json_array_get(entry, 1))});
    }
    return performance;
}

static int owner_in_table(void *table, uint64_t name)
{
    return process_table_owner(table, name);
}

static struct performances read_table(const json_t *table)
{
    struct performances ranks = {0};
    const char *key = NULL;
    json_t *state = NULL;
    json_object_foreach(process_table_states(table), key, state) {
        const json_t *json = json_object_get(state, "performance");
        struct performance rank = performance_state_read(json, owner_in_table, (void *)table);
        rank.rank = (int)json_get_integer(state, "rank");
        rank.host = json_get_text(state, "host");
        if (json)
            ARRAY_PUSH(ranks.all, rank);
    }
    return ranks;
}

static int by_rank(const void *left, const void *right)
{
    return COMPARE(((const struct performance *)left)->rank,
                   ((const struct performance *)right)->rank);
}

static void add_figures(json_t *entries, struct performances *ranks)
{
    json_t *entry = NULL;
    qsort(ranks->all.items, ranks->all.count, sizeof *ranks->all.items, by_rank);
    for (size_t i = 0; (entry = json_array_get(entries, i)); i++) {
        const struct performance *rank =
            bsearch(&(struct performance){.rank = (int)json_get_integer(entry, "rank")},
                    ranks->all.items, ranks->all.count, sizeof *rank, by_rank);
        json_object_set_new(entry, "performance", rank ? performance_encode(rank) : NULL);
    }
}

void performance_add_to_report(json_t *report, const json_t *table, bool names_stragglers)
{
    struct performances ranks = read_table(table);
    if (ranks.all.count)
        add_figures(json_object_get(report, "ranks"), &ranks);
    struct stragglers found = names_stragglers ? stragglers_find(&ranks) : (struct stragglers){0};
    ARRAY_EACH(straggler, found.all)
        json_array_append_new(json_object_get(report, "findings"),
                              json_pack("{sss[i]s[i]so}", "kind", "straggler", "ranks",
                                        straggler->rank, "subjects", straggler->rank, "message",
                                        json_text(straggler->message.text)));
    free(found.all.items);
    free(ranks.all.items);
}

void performance_add_to_sample(json_t *sample)
{
    struct performances ranks = {0};
    const json_t *row = NULL;
    for (size_t i = 0; (row = json_array_get(json_object_get(sample, "ranks"), i)); i++)
        ARRAY_PUSH(ranks.all,
                   performance_decode(json_array_get(row, ROW_PERFORMANCE),
                                      (int)row_integer(row, ROW_RANK), row_text(row, ROW_HOST)));
    struct stragglers found = stragglers_find(&ranks);
    if (found.all.count)
        json_set_text(sample, "straggler", found.all.items->message.text);
    free(found.all.items);
    free(ranks.all.items);
}
