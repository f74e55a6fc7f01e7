#include "fabdiag/results/results.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

static const struct json_field run_fields[] = {
    {JSON_FIELD(results, format, AS_TEXT)},
    {JSON_FIELD(results, fabdiag, AS_TEXT)},
    {JSON_FIELD(results, libfabric, AS_TEXT)},
    {JSON_FIELD(results, library, AS_TEXT)},
    {JSON_FIELD(results, started, AS_TEXT)},
    {JSON_FIELD(results, bootstrap, AS_TEXT)},
    {JSON_FIELD(results, tasks, AS_INTEGER)},
    {JSON_FIELD(results, hosts, AS_JSON)},
    {JSON_FIELD(results, differences, AS_JSON)},
    {JSON_FIELD(results, providers, AS_JSON)},
    {JSON_FIELD(results, parameters, AS_JSON)},
    {JSON_FIELD(results, libfabric_parameters, AS_JSON)},
    {JSON_FIELD(results, seed, AS_INTEGER), -1},
    {JSON_FIELD(results, command, AS_TEXT)},
    {JSON_FIELD(results, defines, AS_JSON)},
    {JSON_FIELD(results, total, AS_INTEGER), -1},
    {JSON_FIELD(results, cases, AS_JSON)},
    {JSON_FIELD(results, seconds, AS_REAL)},
    {JSON_FIELD(results, defects, AS_JSON)},
    {JSON_FIELD(results, stopped, AS_TEXT)},
    {0},
};

static const struct json_field defect_fields[] = {
    {JSON_FIELD(defect_tally, id, AS_TEXT)},        {JSON_FIELD(defect_tally, summary, AS_TEXT)},
    {JSON_FIELD(defect_tally, evidence, AS_TEXT)},  {JSON_FIELD(defect_tally, flaky, AS_FLAG)},
    {JSON_FIELD(defect_tally, providers, AS_JSON)}, {JSON_FIELD(defect_tally, failed, AS_JSON)},
    {JSON_FIELD(defect_tally, passed, AS_JSON)},    {0},
};

struct results results_decode(const json_t *json)
{
    struct results results = {.json = (json_t *)json};
    json_fields_decode(run_fields, json, &results);
    for (int verdict = VERDICT_PASS; verdict <= VERDICT_KNOWN; verdict++)
        results.summary.of[verdict] =
            json_get_integer(json_object_get(json, "summary"), verdict_names[verdict]);
    return results;
}

json_t *results_encode(const struct results *results)
{
    json_t *json = json_fields_encode(run_fields, results->json, results);
    if (!results->seconds.is_given)
        return json;
    json_t *summary = json_object();
    for (int verdict = VERDICT_PASS; verdict <= VERDICT_KNOWN; verdict++)
        json_set_integer(summary, verdict_names[verdict], results->summary.of[verdict]);
    json_object_set_new(json, "summary", summary);
    return json;
}

struct defect_tally defect_tally_decode(const json_t *json)
{
    struct defect_tally tally = {0};
    json_fields_decode(defect_fields, json, &tally);
    return tally;
}

json_t *defect_tally_encode(const struct defect_tally *tally)
{
    return json_fields_encode(defect_fields, NULL, tally);
}

bool results_are_triage(const json_t *document)
{
    return text_equal(json_get_text(document, "format"), "fabdiag-triage/1");
}

json_t *results_of_cases(const json_t *document)
{
    if (!results_are_triage(document))
        return (json_t *)document;
    json_t *smoke = json_object_get(document, "smoke");
    return json_is_null(smoke) ? NULL : smoke;
}

int64_t results_count_unreached(const json_t *results)
{
    struct results run = results_decode(results);
    int64_t ended = (int64_t)json_array_size(run.cases);
    return LARGER(run.total, ended) - ended;
}
