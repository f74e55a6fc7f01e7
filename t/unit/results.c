/* Results to and from JSON. */
#include "fabdiag/results/results.h"
#include "fabdiag/util/memory.h"
#include "tap.h"

static json_t *parse(const char *text)
{
    return allocated(json_loads(text, JSON_DECODE_ANY, NULL));
}

/* Releases the JSON that the result came from. */
static void check_encoding(const struct result *result, const char *expected, const char *name)
{
    json_t *json = result_encode(result);
    char *text = json_dumps(json, JSON_COMPACT | JSON_SORT_KEYS);
    tap_text(text, expected, name);
    free(text);
    json_decref(json);
    json_decref(result->json);
}

static void test_round_trip(const char *text, const char *name)
{
    struct result result = result_decode(parse(text));
    check_encoding(&result, text, name);
}

static void test_fields(void)
{
    struct result result = result_decode(
        parse("{\"verdict\":\"known\",\"kind\":\"hang\",\"stage\":\"set-up\",\"rank\":0,"
              "\"line\":7.0,\"task\":3,\"flaky\":false}"));
    tap_ok(result.verdict == VERDICT_KNOWN && result.kind == FAILURE_HANG &&
               result.stage == STAGE_SET_UP,
           "words become enums");
    tap_ok(result.rank == 0 && result.line == 7, "numbers are read, whole or written as reals");
    tap_ok(result.flaky.is_given && !result.flaky.is_true && !result.excused.is_given,
           "false differs from absent");
    result.task = -1;
    result.line = 8;
    result.message = "";
    result.verdict = VERDICT_FAIL;
    check_encoding(&result,
                   "{\"flaky\":false,\"kind\":\"hang\",\"line\":8,\"message\":\"\",\"rank\":0,"
                   "\"stage\":\"set-up\",\"verdict\":\"fail\"}",
                   "fields can be changed, added and removed");
}

static void test_wrong_types(void)
{
    json_t *json = parse("{\"id\":5,\"verdict\":[],\"kind\":\"melted\",\"rank\":\"one\"}");
    struct result result = result_decode(json);
    tap_ok(!*result.id && result.verdict == VERDICT_NONE && result.rank == -1,
           "a value of the wrong type is absent");
    tap_ok(result.kind == FAILURE_NONE, "an unknown kind is none of ours");
    tap_text(result.kind_name, "melted", "but can be shown");
    json_decref(json);
}

static void test_run(void)
{
    json_t *json =
        parse("{\"total\":4,\"summary\":{\"pass\":2,\"known\":1},\"cases\":[{},null,{}]}");
    struct results results = results_decode(json);
    size_t visited = 0;
    RESULT_EACH(result, results.cases)
        visited += result_index == visited;
    tap_number(visited, 3, "every item of a list is visited, in order");
    tap_ok(results.summary.of[VERDICT_PASS] == 2 && results.summary.of[VERDICT_KNOWN] == 1 &&
               !results.summary.of[VERDICT_FAIL],
           "the summary is by verdict");
    tap_number((uint64_t)results_count_unreached(json), 1, "the rest was not reached");
    json_decref(json);
}

int main(void)
{
    struct result empty = result_decode(NULL);
    check_encoding(&empty, "{}", "nothing is made up");
    test_round_trip("{\"call\":null,\"failures\":0,\"rendezvous_threshold\":null,\"rule\":\"\"}",
                    "nulls, zeros and empty texts stay");
    test_round_trip("{\"colour\":[1],\"kind\":\"melted\"}", "what a later version adds stays");
    test_fields();
    test_wrong_types();
    test_run();
    return tap_done();
}
