#include "fabdiag/results/result.h"

static const struct json_field result_fields[] = {
    {JSON_FIELD(result, id, AS_TEXT)},
    {JSON_FIELD(result, scenario, AS_TEXT)},
    {JSON_FIELD(result, provider, AS_TEXT)},
    {JSON_FIELD(result, requested_provider, AS_TEXT)},
    {JSON_FIELD(result, verdict, AS_ENUM), VERDICT_NONE, verdict_names},
    {JSON_FIELD(result, about, AS_TEXT)},
    {JSON_FIELD(result, rule, AS_TEXT)},
    {JSON_FIELD(result, file, AS_TEXT)},
    {JSON_FIELD(result, message, AS_TEXT)},
    {JSON_FIELD(result, task, AS_INTEGER), -1},
    {JSON_FIELD(result, kind, AS_ENUM), FAILURE_NONE, failure_kind_names},
    {JSON_FIELD(result, line, AS_INTEGER)},
    {JSON_FIELD(result, stage, AS_ENUM), STAGE_NONE, stage_names},
    {JSON_FIELD(result, step, AS_TEXT)},
    {JSON_FIELD(result, rank, AS_INTEGER), -1},
    {JSON_FIELD(result, expected, AS_TEXT)},
    {JSON_FIELD(result, got, AS_TEXT)},
    {JSON_FIELD(result, operation, AS_TEXT)},
    {JSON_FIELD(result, call, AS_TEXT)},
    {JSON_FIELD(result, signal, AS_TEXT)},
    {JSON_FIELD(result, backtrace, AS_JSON)},
    {JSON_FIELD(result, ranks, AS_JSON)},
    {JSON_FIELD(result, variables, AS_JSON)},
    {JSON_FIELD(result, control, AS_ENUM), VERDICT_NONE, verdict_names},
    {JSON_FIELD(result, answer, AS_TEXT)},
    {JSON_FIELD(result, observed, AS_JSON)},
    {JSON_FIELD(result, measures, AS_JSON)},
    {JSON_FIELD(result, disturbed, AS_JSON)},
    {JSON_FIELD(result, domain_values, AS_JSON)},
    {JSON_FIELD(result, rendezvous_threshold, AS_INTEGER)},
    {JSON_FIELD(result, oversubscribed, AS_FLAG)},
    {JSON_FIELD(result, groups, AS_JSON)},
    {JSON_FIELD(result, group_count, AS_INTEGER)},
    {JSON_FIELD(result, hosts, AS_JSON)},
    {JSON_FIELD(result, failed_hosts, AS_JSON)},
    {JSON_FIELD(result, seconds, AS_REAL)},
    {JSON_FIELD(result, environment, AS_JSON)},
    {JSON_FIELD(result, host, AS_TEXT)},
    {JSON_FIELD(result, rerun, AS_TEXT)},
    {JSON_FIELD(result, defect, AS_TEXT)},
    {JSON_FIELD(result, flaky, AS_FLAG)},
    {JSON_FIELD(result, passed_despite, AS_TEXT)},
    {JSON_FIELD(result, runs, AS_INTEGER)},
    {JSON_FIELD(result, failures, AS_INTEGER), -1},
    {JSON_FIELD(result, baseline, AS_ENUM), VERDICT_NONE, verdict_names},
    {JSON_FIELD(result, excused, AS_FLAG)},
    {"verdict", offsetof(struct result, verdict_name), .type = AS_LABEL},
    {"kind", offsetof(struct result, kind_name), .type = AS_LABEL},
    {"stage", offsetof(struct result, stage_name), .type = AS_LABEL},
    {0},
};

static const struct json_field rank_fields[] = {
    {JSON_FIELD(failed_rank, rank, AS_INTEGER)},
    {JSON_FIELD(failed_rank, host, AS_TEXT)},
    {JSON_FIELD(failed_rank, state, AS_TEXT)},
    {JSON_FIELD(failed_rank, call, AS_TEXT)},
    {JSON_FIELD(failed_rank, events, AS_JSON)},
    {JSON_FIELD(failed_rank, log, AS_JSON)},
    {0},
};

static const struct json_field counter_fields[] = {
    {JSON_FIELD(failed_rank, posted, AS_INTEGER)},
    {JSON_FIELD(failed_rank, pending, AS_INTEGER)},
    {JSON_FIELD(failed_rank, errors, AS_INTEGER)},
    {0},
};

static const struct json_field measure_fields[] = {
    {JSON_FIELD(measures, p50_us, AS_REAL)},
    {JSON_FIELD(measures, p99_us, AS_REAL)},
    {JSON_FIELD(measures, bytes_per_s, AS_REAL)},
    {JSON_FIELD(measures, messages_per_s, AS_REAL)},
    {JSON_FIELD(measures, seconds, AS_REAL)},
    {JSON_FIELD(measures, noise, AS_REAL)},
    {JSON_FIELD(measures, resent, AS_REAL)},
    {JSON_FIELD(measures, recovery_ms, AS_REAL)},
    {JSON_FIELD(measures, crossing_min_ns, AS_REAL)},
    {JSON_FIELD(measures, crossing_max_ns, AS_REAL)},
    {JSON_FIELD(measures, message_size, AS_INTEGER), -1},
    {JSON_FIELD(measures, size, AS_JSON)},
    {0},
};

struct result result_decode(const json_t *json)
{
    struct result result = {.json = (json_t *)json};
    json_fields_decode(result_fields, json, &result);
    return result;
}

json_t *result_encode(const struct result *result)
{
    return json_fields_encode(result_fields, result->json, result);
}

struct failed_rank failed_rank_decode(const json_t *json)
{
    struct failed_rank rank = {0};
    json_fields_decode(rank_fields, json, &rank);
    json_fields_decode(counter_fields, json_object_get(json, "counters"), &rank);
    return rank;
}

struct measures measures_decode(const json_t *json)
{
    struct measures measures = {0};
    json_fields_decode(measure_fields, json, &measures);
    return measures;
}
