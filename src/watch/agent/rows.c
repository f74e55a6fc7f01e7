/* The live view of a watched program. Its page is copied, with ranks in place of peers and the
 * program's own tags, after which it reads like a worker's. */
#include "processes.h"

#include "fabdiag/supervise/details.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/proc.h"
#include "fabdiag/util/sockets.h"
#include "fabdiag/watch/analysis/tags.h"
#include "mpi_state.h"
#include "performance_state.h"

#include <string.h>

enum {
    RUNNING_MS = 500 /* a rank runs if it has entered or left an MPI call within this time */
};

static int32_t rank_for(struct watched_processes *processes, const char *key)
{
    if (json_object_get(processes->ranks, key))
        return (int32_t)json_get_integer(processes->ranks, key);
    processes->wanted = processes->wanted ? processes->wanted : json_object();
    json_object_set_new(processes->wanted, key, json_true());
    return UNKNOWN_PEER;
}

static int32_t rank_of_peer(struct watched_processes *processes, const struct watch_page *watched,
                            int32_t peer)
{
    return peer == ANY_PEER ? ANY_PEER
                            : rank_for(processes, name_key(watch_page_name_of(watched, peer)).text);
}

static struct tag_scheme scheme_of(const struct watch_page *watched)
{
    return tag_scheme_of(watched->tag_layout,
                         phrase("%.*s", (int)sizeof watched->provider, watched->provider).text);
}

static uint64_t shown_tag(const struct watch_page *watched, uint64_t tag)
{
    return tag & scheme_of(watched).own_bits;
}

static void translate_thread(struct watched_processes *processes, const struct watch_page *watched,
                             const struct page_thread *real, struct page_thread *copy)
{
    memcpy(copy, real, sizeof *copy);
    memset(copy->peers, 0, sizeof copy->peers);
    for (const struct page_peer *peer = real->peers; peer < real->peers + PAGE_PEERS; peer++) {
        struct page_peer *sum =
            peer->key > 0 ? page_peer(copy, rank_of_peer(processes, watched, peer->key - 1)) : NULL;
        for (int counter = 0; sum && counter < PEER_COUNTER_COUNT; counter++)
            page_add(&sum->counters[counter], page_load(&peer->counters[counter]));
        for (int direction = 0; sum && direction < DIRECTION_COUNT; direction++)
            sum->succeeded_ms[direction] =
                LARGER(sum->succeeded_ms[direction], peer->succeeded_ms[direction]);
    }
    for (size_t i = 0; i < SMALLER(page_load(&copy->event_count), PAGE_EVENTS); i++) {
        copy->events[i].peer = rank_of_peer(processes, watched, copy->events[i].peer);
        copy->events[i].tag = shown_tag(watched, copy->events[i].tag);
    }
}

static void list_operation(struct watched_processes *processes, const struct watch_page *watched,
                           const struct watched_operation *operation,
                           enum page_operation_state state, struct page *copy)
{
    /* A buffer that stands ready for whatever comes is no wait. */
    struct page_operation *entry = operation->count && !operation->is_vague && !operation->is_multi
                                       ? page_free_operation(copy->threads)
                                       : NULL;
    if (entry)
        *entry = (struct page_operation){
            state,
            operation->kind,
            operation->is_tagged,
            .is_acknowledgement = operation_takes_message(watched_kind(operation)) &&
                                  operation->tag & scheme_of(watched).acknowledgement_bit,
            .peer = rank_of_peer(processes, watched, operation->peer),
            .line = NO_LINE,
            .since_ms = operation->since_ms,
            .size = operation->size,
            .tag = shown_tag(watched, operation->tag)};
}

static struct page *translate(struct watched_processes *processes, const struct process *process)
{
    const struct watch_page *watched = process->watched;
    struct page *copy =
        memset(allocated(aligned_alloc(_Alignof(struct page), sizeof *copy)), 0, sizeof *copy);
    memcpy(copy, &watched->page, offsetof(struct page, threads));
    PAGE_EACH_THREAD(thread, &watched->page)
        translate_thread(processes, watched, thread,
                         &copy->threads[thread - watched->page.threads]);
    for (size_t part = 0; part < PAGE_THREADS; part++) {
        const struct watched_attempt *attempt = &watched->threads[part].attempt;
        if (page_age_ms(process->now_ms, attempt->last_ms) <= WATCH_ATTEMPT_MS)
            list_operation(processes, watched, &attempt->operation,
                           operation_only_probes(watched_kind(&attempt->operation))
                               ? PAGE_OPERATION_POSTED
                               : PAGE_OPERATION_REFUSED,
                           copy);
    }
    for (size_t place = 0; place < WATCH_OPERATIONS && !watched->has_lost_track; place++)
        if (page_load(&watched->contexts[place]))
            list_operation(processes, watched, &watched->operations[place], PAGE_OPERATION_POSTED,
                           copy);
    return copy;
}

static int rank_of_name(void *processes, uint64_t name)
{
    return rank_for(processes, name_key(name).text);
}

static json_t *describe_performance(struct watched_processes *processes,
                                    const struct process *process)
{
    json_t *state = performance_state(process);
    struct performance performance = performance_state_read(state, rank_of_name, processes);
    json_decref(state);
    return performance_encode(&performance);
}

static void show_mpi_wait(struct mpi_call call, json_t *row)
{
    int peer = call.source >= 0 ? call.source : call.destination;
    bool names_rank = peer >= 0 && call.communicator == COMMUNICATOR_WORLD;
    row_set(row, ROW_WAITS_FOR,
            json_text(names_rank ? phrase("%s with rank %d", call.name, peer).text : call.name));
    row_set(row, ROW_WAITS_ON, names_rank ? json_integer(peer) : NULL);
    row_set(row, ROW_WAITED_MS, json_integer(call.age_ms));
}

/* MPI may pass libfabric by, and keeps receives posted there for its own use. So its calls say
 * whether the rank runs or waits, and libfabric at most for whom. */
static void show_mpi(const struct process *process, int64_t stall_ms, json_t *row)
{
    struct rank_mpi mpi = mpi_state_of(process);
    if (mpi.visibility != MPI_CALLS_SEEN || mpi.has_finalized ||
        process->status != PROCESS_RUNNING || row_state(row) == STATE_STUCK)
        return;
    bool is_stalled = *mpi.call.name && mpi.call.age_ms >= stall_ms;
    enum row_state state = mpi.call.role == MPI_ROLE_INIT ? STATE_STARTING
                           : is_stalled                   ? STATE_STALLED
                           : mpi.call.age_ms > RUNNING_MS ? STATE_WAITING
                           : mpi.idle_ms > RUNNING_MS     ? STATE_IDLE
                                                          : STATE_RUNNING;
    row_set(row, ROW_STATE, json_string(row_state_names[state]));
    if (*mpi.call.name) {
        row_set(row, ROW_CALL, json_string(mpi.call.name));
        row_set(row, ROW_CALL_MS, json_integer(mpi.call.age_ms));
    }
    if (state == STATE_STALLED && !row_has(row, ROW_WAITS_ON))
        show_mpi_wait(mpi.call, row);
    for (enum row_field field = ROW_WAITS_FOR; state != STATE_STALLED && field <= ROW_WAITED_MS;
         field++)
        row_set(row, field, NULL);
}

static json_t *describe(struct watched_processes *processes, struct process *process,
                        const struct params *params, int rank, struct traffic_totals *totals)
{
    static const enum row_state states[] = {[PROCESS_RUNNING] = STATE_COUNT,
                                            [PROCESS_STOPPED] = STATE_FROZEN,
                                            [PROCESS_ENDED] = STATE_ENDED,
                                            [PROCESS_DIED] = STATE_CRASHED,
                                            [PROCESS_TERMINATED] = STATE_KILLED};
    struct page *page = translate(processes, process);
    struct observation_terms terms = {process->now_ms,
                                      params_integer(params, PARAM_VIEW_STALL) / MILLISECOND,
                                      states[process->status], rank};
    json_t *row = observer_describe(&process->observer, page, terms, totals);
    int64_t pinned = process_has_gone(process->status) ? -1 : proc_status(process->id, "VmPin");
    json_t *details = details_of_page(page, terms.now_ms);
    json_set_integer(details, "pid", process->id);
    json_object_set(details, "nics", details_nics(&processes->nics, params, page));
    row_set(row, ROW_CASE, json_integer(0));
    row_set(row, ROW_GROUP, json_integer(0));
    row_set(row, ROW_HOST, json_text(host_name().text));
    row_set(row, ROW_PINNED, pinned < 0 ? NULL : json_integer(pinned));
    row_set(row, ROW_DETAILS, details);
    row_set(row, ROW_PERFORMANCE, describe_performance(processes, process));
    show_mpi(process, terms.stall_ms, row);
    if (process->watched->has_lost_track || process->watched->has_uncounted_threads ||
        process->watched->has_unreported_receives)
        row_set(row, ROW_PENDING, NULL);
    free(page);
    return row;
}

json_t *processes_sample(struct watched_processes *processes, const struct params *params)
{
    json_t *sample = sample_create();
    struct traffic_totals totals = {0};
    /* The first sample for a new viewer only finds the peers to ask the hub about. */
    bool is_first = clock_now_ns() - processes->sampled_ns >
                    3 * (params_integer(params, PARAM_VIEW_INTERVAL) + SECOND);
    ARRAY_EACH(process, processes->all) {
        int rank = rank_for(processes, process_key(process).text);
        json_t *row = describe(processes, process, params, rank, &totals);
        if (rank >= 0 && !is_first)
            sample_add_row(sample, row);
        else
            json_decref(row);
    }
    traffic_totals_store(totals, clock_now_ns() - processes->sampled_ns, sample);
    processes->sampled_ns = clock_now_ns();
    return sample;
}
