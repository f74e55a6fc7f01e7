/* result.h - how one case has ended; fabdiag-results(5) describes the fields. The outcome of one
 * group, which its leader sends, is the same struct with fewer of them.
 * Each struct borrows from the JSON that it was decoded from; see fields.h. */
#ifndef FABDIAG_RESULTS_RESULT_H
#define FABDIAG_RESULTS_RESULT_H

#include "fabdiag/results/fields.h"
#include "fabdiag/results/verdict.h"

/* Start one with result_decode(NULL), in which every field is absent. */
struct result {
    json_t *json; /* what it was decoded from, or NULL */
    const char *id, *scenario, *provider, *requested_provider, *about, *rule, *file;
    enum verdict verdict;
    const char *message;
    struct optional_real seconds;
    json_t *hosts, *failed_hosts, *disturbed; /* lists of texts */
    json_t *measures;                         /* by step: see measures_decode */
    json_t *observed, *environment, *domain_values;
    const char *answer;
    json_t *groups; /* a list: see result_decode */
    int64_t group_count;
    int64_t runs;
    int64_t failures; /* -1 unless it was repeated */
    int64_t rendezvous_threshold;
    struct optional_flag flaky, oversubscribed, excused;
    enum verdict baseline;
    const char *defect, *passed_despite;

    /* Of a failure. */
    enum failure_kind kind; /* or FAILURE_NONE */
    enum stage stage;       /* or STAGE_NONE */
    enum verdict control;
    int64_t line;
    int64_t rank; /* or -1 */
    int64_t task; /* or -1; only in an outcome, in place of the host */
    const char *host, *step, *operation, *expected, *got, *call, *signal, *rerun;
    json_t *backtrace, *variables;
    json_t *ranks; /* a list: see failed_rank_decode */

    /* For showing, as they were stored: a later version may have more words. Not encoded. */
    const char *verdict_name, *kind_name, *stage_name;
};

/* The last state of a rank in a case that has failed. */
struct failed_rank {
    int64_t rank;
    const char *host, *state, *call;
    int64_t posted, pending, errors;
    json_t *events, *log;
};

/* Those results of one step that fabdiag itself reads. */
struct measures {
    struct optional_real p50_us, p99_us, bytes_per_s, messages_per_s, seconds, noise;
    struct optional_real resent, recovery_ms, crossing_min_ns, crossing_max_ns;
    int64_t message_size; /* or -1 */
    json_t *size;         /* of a threshold; null if none was found */
};

struct result result_decode(const json_t *json);
/* A new object. It keeps the fields of `json` that the struct lacks. */
json_t *result_encode(const struct result *result);
struct failed_rank failed_rank_decode(const json_t *json);
struct measures measures_decode(const json_t *json);

/* With or without a known defect. */
static inline bool result_has_failed(const struct result *result)
{
    return result->verdict == VERDICT_FAIL || result->verdict == VERDICT_KNOWN;
}

/* Declares `name`, a struct result, and `name_index` for each item of a JSON list. */
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared
#define RESULT_EACH(name, list)                                                      \
    for (size_t name##_index = 0, name##_once = 1; name##_once; name##_once = 0)     \
        for (struct result name = result_decode(json_array_get(list, 0)); name.json; \
             name = result_decode(json_array_get(list, ++name##_index)))
// NOLINTEND(bugprone-macro-parentheses)

#endif
