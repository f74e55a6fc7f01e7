#include "report.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/watch/agent/watch.h"
#include "fabdiag/watch/analysis/threads.h"
#include "groups.h"
#include "mpi_state.h"
#include "performance_state.h"
#include "process_table.h"
#include "processes.h"
#include "returned_calls.h"

#include <inttypes.h>

static struct pending_operation read_operation(const json_t *table, const json_t *entry)
{
    uint64_t peer_name = (uint64_t)json_get_integer(entry, "peer");
    return (struct pending_operation){
        .kind = (uint64_t)json_get_integer(entry, "kind") % OPERATION_KIND_COUNT,
        .peer_number =
            json_get_flag(entry, "any_peer") ? ANY_PEER : process_table_owner(table, peer_name),
        .peer_name = peer_name,
        .own_name = (uint64_t)json_get_integer(entry, "own"),
        .is_tagged = json_get_flag(entry, "tagged"),
        .tag = (uint64_t)json_get_integer(entry, "tag"),
        .ignore = (uint64_t)json_get_integer(entry, "ignore"),
        .size = (uint64_t)json_get_integer(entry, "size"),
        .age_ms = json_get_integer(entry, "age_ms"),
        .count = json_get_integer(entry, "count"),
        .is_refused = json_get_flag(entry, "refused"),
        .is_multi = json_get_flag(entry, "multi")};
}

/* Its MPI_COMM_WORLD is not the job's, as in a second program that a script has launched. */
static void forget_world(struct watched_rank *rank)
{
    rank->mpi.call.communicator = rank->mpi.last_send.communicator = COMMUNICATOR_UNKNOWN;
    rank->collectives.count = 0;
}

static struct watched_rank read_rank(const json_t *table, const json_t *state)
{
    int status = text_index(watched_status_names, json_get_text(state, "status"));
    const json_t *outstanding = json_object_get(state, "outstanding");
    const json_t *sent = json_object_get(state, "sent");
    json_t *receipts = json_object_get(state, "receipts");
    struct watched_rank rank = {
        .number = (int)json_get_integer(state, "rank"),
        .host = json_get_text(state, "host"),
        /* Without that list, the state is from an earlier hub, and its agent has not been heard. */
        .status = status < 0 || !outstanding ? PROCESS_SILENT : (enum watched_status)status,
        .call = json_get_text(state, "call"),
        .call_ms = json_get_integer(state, "call_ms"),
        .call_may_block = json_get_flag(state, "blocks"),
        .quiet_ms = json_get_integer(state, "quiet_ms"),
        .calls_per_s = json_get_integer(state, "calls_per_s"),
        .signal_number = (int)json_get_integer(state, "signal"),
        .died_ms = json_get_integer(state, "died_ms"),
        .idle_ms = process_table_idle_ns(table, state) / MILLISECOND,
        .tag_layout = (enum tag_layout)json_get_integer(state, "tag_layout"),
        .scheme =
            tag_scheme_of(json_get_integer(state, "tag_layout"), json_get_text(state, "provider")),
        .unlisted = json_get_integer(state, "unlisted"),
        .unreported = json_get_integer(state, "unreported"),
        .has_unreported_receives = json_get_flag(state, "unreported_receives"),
        .has_opened_fabric = json_get_flag(state, "opened_fabric"),
        .mpi = mpi_state_read(state),
        .messages = mpi_state_read_peers(table, state),
        .counts_receipts = receipts != NULL};
    for (size_t i = 0; i < json_array_size(outstanding); i++)
        ARRAY_PUSH(rank.pending, read_operation(table, json_array_get(outstanding, i)));
    for (size_t i = 0; i < json_array_size(sent); i++)
        ARRAY_PUSH(rank.sent, read_operation(table, json_array_get(sent, i)));
    const char *slot = NULL;
    json_t *count = NULL;
    json_object_foreach(receipts, slot, count)
        ARRAY_PUSH(rank.receipts, (struct receipt_count){(uint32_t)strtoul(slot, NULL, 10),
                                                         json_integer_value(count)});
    struct process_stacks stacks = process_stacks_from_json(json_object_get(state, "stacks"));
    rank_take_stacks(&rank, &stacks);
    process_stacks_free(&stacks);
    returned_calls_read(state, &rank);
    if (json_get_integer(state, "launched_rank") != rank.number)
        forget_world(&rank);
    return rank;
}

/* The signal that ends a job reaches its ranks one after another, and the launcher or a closed
 * connection may kill a rank before its own arrives. */
static void excuse_late_death(struct watched_rank *rank, int64_t signalled_ms)
{
    if (rank->status == PROCESS_DIED && signalled_ms && rank->died_ms >= signalled_ms)
        rank->status = PROCESS_TERMINATED;
}

static struct watched_job read_job(const json_t *table)
{
    struct watched_job job = {0};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(process_table_states(table), key, value) {
        ARRAY_PUSH(job.ranks, read_rank(table, value));
        job.ranks.items[job.ranks.count - 1].key = key;
        excuse_late_death(&job.ranks.items[job.ranks.count - 1], process_table_signalled_ms(table));
    }
    json_object_foreach(process_table_unseen(table), key, value)
        ARRAY_PUSH(job.unseen,
                   (struct unseen_program){(int)strtol(key, NULL, 10), json_get_text(value, "host"),
                                           json_get_flag(value, "crashed"),
                                           (int)json_get_integer(value, "signal"),
                                           (int)json_get_integer(value, "code")});
    return job;
}

static json_t *describe_operation(const struct pending_operation *operation)
{
    struct tag_scheme scheme = operation->owner->scheme;
    uint64_t tag = operation->tag & scheme.own_bits;
    bool has_tag =
        operation->is_tagged && tag <= INT64_MAX &&
        (operation->ignore & scheme.own_bits & INT32_MAX) != (scheme.own_bits & INT32_MAX);
    json_t *entry = json_pack(
        "{ssso?sbso?sIsfsIsb}", "op", operation_row(operation->kind)->name, "peer",
        operation->peer ? json_integer(operation->peer->number) : NULL, "any_peer",
        operation->peer_number == ANY_PEER, "tag",
        has_tag ? json_integer(scheme.own_bits == UINT32_MAX ? (int32_t)tag : (json_int_t)tag)
                : NULL,
        "size", (json_int_t)operation->size, "age_s", (double)operation->age_ms / 1000, "count",
        (json_int_t)operation->count, "refused", operation->is_refused);
    if (operation->is_tagged) {
        json_set_text(entry, "raw_tag", phrase("0x%" PRIx64, operation->tag).text);
        json_set_text(entry, "raw_ignore", phrase("0x%" PRIx64, operation->ignore).text);
    }
    return entry;
}

static json_t *describe_rank(const struct watched_rank *rank, const json_t *state)
{
    static const char *const activities[] = {"waiting", "polling", "quiet", "stuck"};
    static const char *const copied[] = {"host", "pid",      "provider",  "libfabric",
                                         "call", "unlisted", "unreported"};
    json_t *entry = json_pack("{sisss[]}", "rank", rank->number, "state",
                              rank->activity == ACTIVITY_NONE ? watched_status_names[rank->status]
                                                              : activities[rank->activity],
                              "outstanding");
    for (size_t i = 0; i < COUNT_OF(copied); i++)
        json_object_set(entry, copied[i], json_object_get(state, copied[i]));
    if (rank->mpi.call.name && *rank->mpi.call.name && rank->activity != ACTIVITY_NONE)
        json_set_text(entry, "mpi_call", rank->mpi.call.name);
    json_object_set(entry, "completions", json_object_get(state, "progress"));
    ARRAY_EACH(operation, rank->pending)
        if (!operation->has_completed)
            json_array_append_new(json_object_get(entry, "outstanding"),
                                  describe_operation(operation));
    return entry;
}

static json_t *describe_numbers(struct number_set set)
{
    json_t *list = json_array();
    ARRAY_EACH(number, set.all)
        json_array_append_new(list, json_integer(*number));
    return list;
}

static json_t *describe_finding(const struct watch_finding *finding)
{
#define KIND_AS_NAME(kind, name) name,
    static const char *const kinds[] = {WATCH_FINDING_KINDS(KIND_AS_NAME)};
    return json_pack("{sssososo*so}", "kind", kinds[finding->kind], "ranks",
                     describe_numbers(finding->ranks), "subjects",
                     describe_numbers(finding->subjects), "tasks",
                     finding->tasks.all.count ? describe_numbers(finding->tasks) : NULL, "message",
                     json_text(finding->message));
}

static json_t *describe_summary(const struct watched_job *job, const struct watch_finding *summary)
{
    json_t *entry = describe_finding(summary);
    json_t *hosts = json_child_array(entry, "hosts");
    const struct watched_rank *rank = job->ranks.items;
    ARRAY_EACH(number, summary->subjects.all) {
        while (rank->number != *number)
            rank++;
        json_add_text(hosts, rank->host);
    }
    ARRAY_EACH(program, job->unseen)
        ARRAY_EACH(task, summary->tasks.all)
            if (program->task == *task)
                json_add_text(hosts, program->host);
    return entry;
}

struct watch_report watch_report_make(const json_t *table, uint32_t task_count,
                                      struct stall_terms terms)
{
    static const char *const reasons[] = {[REASON_STALL] = "stall",
                                          [REASON_PARTIAL_STALL] = "partial-stall",
                                          [REASON_CRASH] = "crash",
                                          [REASON_SIGNAL] = "signal",
                                          [REASON_END] = "end"};
    struct watched_job job = read_job(table);
    int64_t unreached = LARGER((int64_t)task_count - (int64_t)process_table_task_count(table), 0);
    job.unreached_tasks = unreached;
    struct watch_findings findings = stall_analyse(&job, terms);
    bool is_stall = terms.reason == REASON_STALL || terms.reason == REASON_PARTIAL_STALL;
    /* A program that has ended is no part of a stall, and cannot be making progress. */
    struct watch_report report = {.has_findings = findings.all.count > 0,
                                  .is_complete = !unreached && (is_stall || !job.unseen.count),
                                  .may_be_progressing = findings.may_be_progressing,
                                  .has_lost_node = findings.has_lost_node,
                                  .is_cut_off = findings.is_cut_off};
    json_t *ranks = json_array();
    ARRAY_EACH(rank, job.ranks) {
        json_array_append_new(
            ranks, describe_rank(rank, json_object_get(process_table_states(table), rank->key)));
        report.is_complete &= rank->status != PROCESS_SILENT;
    }
    json_t *list = json_array();
    ARRAY_EACH(finding, findings.all)
        json_array_append_new(list, describe_finding(finding));
    report.document =
        json_pack("{sssssfsbsIsoso}", "format", "fabdiag-watch/1", "reason", reasons[terms.reason],
                  "stalled_s", (double)terms.stalled_ns / SECOND, "complete", report.is_complete,
                  "unreached_tasks", (json_int_t)unreached, "findings", list, "ranks", ranks);
    if (findings.summary.message)
        json_object_set_new(report.document, "summary", describe_summary(&job, &findings.summary));
    performance_add_to_report(report.document, table,
                              terms.reason == REASON_END || terms.reason == REASON_SIGNAL);
    groups_describe(table, report.document);
    watch_findings_free(&findings);
    watched_job_free(&job);
    return report;
}

json_t *watch_empty_report(void)
{
    return watch_report_make(NULL, 1, (struct stall_terms){.reason = REASON_END}).document;
}
