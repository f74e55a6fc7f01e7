/* TAP version 13, with a YAML block for whatever there is to say about a case. */
#include "reporter.h"

#include "fabdiag/util/memory.h"

#include <string.h>

/* An unescaped '#' in a description would start a directive such as SKIP. */
static void print_description(const char *text)
{
    char *escaped = allocate(2 * strlen(text) + 1, 1);
    for (char *out = escaped; *text; *out++ = *text++)
        if (*text == '#' || *text == '\\')
            *out++ = '\\';
    text_print_safely(stdout, escaped);
    free(escaped);
}

/* Double-quoted, with only the escapes that both YAML and prove's small reader know. That reader
 * takes an item of a list for a key if a colon follows its first word, whatever the quotes. */
static void print_quoted(const char *text)
{
    const char *after_word = text + strcspn(text, " ");
    const char *false_key = after_word > text && after_word[-1] == ':'
                                ? after_word - 1
                                : after_word + strspn(after_word, " ");
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
            printf("\\x%02x", *++at);
        else if (*at < 0x20 || *at == 0x7f || (*at == ':' && (const char *)at == false_key))
            printf("\\x%02x", *at);
        else
            printf(*at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    }
    putchar('"');
}

static bool is_worth_printing(const json_t *value)
{
    return json_is_string(value)   ? json_string_length(value) > 0
           : json_is_array(value)  ? json_array_size(value) > 0
           : json_is_object(value) ? json_object_size(value) > 0
                                   : value != NULL;
}

static void print_value(json_t *value, int indent);

static void print_pair(const char *key, json_t *value, int indent)
{
    if (!is_worth_printing(value))
        return;
    printf("%*s", indent, "");
    if (*key && !key[strspn(key, "abcdefghijklmnopqrstuvwxyz_0123456789")])
        fputs(key, stdout);
    else
        print_quoted(key);
    putchar(':');
    print_value(value, indent + 2);
}

static void print_value(json_t *value, int indent)
{
    const char *key = NULL;
    json_t *item = NULL;
    size_t index = 0;
    if (json_is_object(value)) {
        putchar('\n');
        json_object_foreach(value, key, item)
            print_pair(key, item, indent);
    } else if (json_is_array(value)) {
        putchar('\n');
        json_array_foreach(value, index, item) {
            printf("%*s-", indent, "");
            print_value(item, indent + 2);
        }
    } else if (json_is_string(value)) {
        putchar(' ');
        print_quoted(json_string_value(value));
        putchar('\n');
    } else {
        char *text = allocated(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6)));
        printf(" %s\n", json_is_null(value) ? "~" : text);
        free(text);
    }
}

static void print_diagnostics(json_t *result, bool failed)
{
    static const char *const of_failures[] = {
        "message",       "kind", "stage",  "step",      "operation",    "control",
        "file",          "line", "rank",   "host",      "failed_hosts", "expected",
        "got",           "call", "signal", "backtrace", "ranks",        "environment",
        "domain_values", "rule", "defect", "rerun",
    };
    static const char *const of_any_case[] = {"observed", "measures", "disturbed", "runs",
                                              "failures"};
    bool any = failed;
    for (size_t i = 0; i < COUNT_OF(of_any_case); i++)
        any |= is_worth_printing(json_object_get(result, of_any_case[i]));
    if (!any)
        return;
    puts("  ---");
    for (size_t i = 0; failed && i < COUNT_OF(of_failures); i++)
        print_pair(of_failures[i], json_object_get(result, of_failures[i]), 2);
    if (json_object_get(result, "answer"))
        print_pair("message", json_object_get(result, "message"), 2);
    for (size_t i = 0; i < COUNT_OF(of_any_case); i++)
        print_pair(of_any_case[i], json_object_get(result, of_any_case[i]), 2);
    puts("  ...");
}

static void print_case(struct result result, size_t number)
{
    bool is_known = result.verdict == VERDICT_KNOWN;
    bool failed = result_has_failed(&result);
    printf("%s %zu - ", failed ? "not ok" : "ok", number);
    print_description(result.id);
    fputs(" on ", stdout);
    print_description(result.provider);
    if (is_known || result.verdict == VERDICT_SKIP) {
        fputs(is_known ? " # TODO known defect " : " # SKIP ", stdout);
        text_print_safely(stdout, is_known ? result.defect : result.message);
    } else if (result.excused.is_true) {
        fputs(" # TODO no worse than in the baseline", stdout);
    }
    putchar('\n');
    print_diagnostics(result.json, failed);
}

/* The plan comes last, since a run may stop early. */
static void print(struct report_context *context, const struct event *event)
{
    const struct results *results = &context->results;
    size_t count = json_array_size(results->cases);
    if (event->kind == EVENT_RUN_STARTED) {
        fputs("TAP version 13\n# libfabric ", stdout);
        text_print_safely(stdout, results->libfabric);
        putchar('\n');
        summary_print_differences(results, "# ");
    } else if (event->kind == EVENT_CASE_ENDED) {
        print_case(result_decode(event->data), count);
    } else if (event->kind == EVENT_RUN_ENDED) {
        printf("1..%zu\n", count);
        summary_print(results, "# ");
        if (*results->stopped) {
            fputs("Bail out! ", stdout);
            text_print_safely(stdout, results->stopped);
            putchar('\n');
        }
    }
}

const struct reporter tap_reporter = {"tap", .print = print};
