#include "reporter.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/hostlist.h"
#include "fabdiag/util/memory.h"
#include "sweeps.h"

#include <string.h>

enum {
    MOST_CASES_LISTED = 20,
    LINE_WIDTH = 78,
};

struct phrase summary_counts(const struct verdict_counts *summary)
{
    return phrase("%d passed, %d failed, %d skipped, %d known", (int)summary->of[VERDICT_PASS],
                  (int)summary->of[VERDICT_FAIL], (int)summary->of[VERDICT_SKIP],
                  (int)summary->of[VERDICT_KNOWN]);
}

struct phrase summary_failure_rate(const struct result *result)
{
    return result->failures > 0
               ? phrase("failed %d of %d runs", (int)result->failures, (int)result->runs)
               : (struct phrase){""};
}

/* Breaks at spaces; a word that is too long for a line stands alone. */
static void print_wrapped(const char *prefix, const char *indent, const char *text)
{
    char *copy = text_copy(text);
    size_t column = 0;
    for (char *rest = copy, *word; (word = strsep(&rest, " \n"));) {
        if (!*word)
            continue;
        if (column && column + 1 + strlen(word) > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += (size_t)(column ? printf(" ") : printf("%s%s", prefix, indent)) + strlen(word);
        text_print_safely(stdout, word);
    }
    putchar('\n');
    free(copy);
}

static void print_case(const char *prefix, const char *id, const char *remark)
{
    printf("%s  ", prefix);
    text_print_safely(stdout, id);
    text_print_safely(stdout, remark);
    putchar('\n');
}

static void print_defect(struct defect_tally defect, const char *prefix)
{
    char *providers = json_join(defect.providers, ", ");
    size_t failed = json_array_size(defect.failed);
    const json_t *passed = defect.passed;
    char *heading = failed
                        ? text_format("Known defect %s (%s; %zu case%s):", defect.id, providers,
                                      failed, failed == 1 ? "" : "s")
                        : text_format("Known defect %s (%s) did not show:", defect.id, providers);
    print_wrapped(prefix, "", heading);
    print_wrapped(prefix, "  ", defect.summary);
    for (size_t i = 0; i < SMALLER(json_array_size(passed), MOST_CASES_LISTED); i++)
        print_case(prefix, json_string_value(json_array_get(passed, i)), " is listed, but passed");
    free(heading);
    free(providers);
}

/* Their verdicts may be the person's doing, so nobody should take them for the provider's. */
static void print_disturbed(const json_t *cases, const char *prefix)
{
    size_t count = 0;
    RESULT_EACH(result, cases)
        count += result.disturbed != NULL;
    if (count)
        printf("%s%zu case%s disturbed by hand.\n", prefix, count, count == 1 ? " was" : "s were");
}

struct phrase summary_failed_hosts(const struct results *results, const struct result *result)
{
    const json_t *hosts = result->failed_hosts;
    return json_array_size(hosts) && json_array_size(results->hosts) > 1
               ? phrase(" on %s", hostlist_phrase(hosts).text)
               : (struct phrase){""};
}

void summary_print_differences(const struct results *results, const char *prefix)
{
    const json_t *differences = results->differences;
    for (size_t i = 0; i < json_array_size(differences); i++) {
        bool among_tasks = json_object_get(json_array_get(differences, i), "tasks") != NULL;
        printf("%s%s differ: ", prefix, among_tasks ? "Tasks" : "Nodes");
        text_print_safely(stdout, json_get_text(json_array_get(differences, i), "message"));
        putchar('\n');
    }
}

static void print_failures(const struct results *results, const char *prefix)
{
    size_t count = 0;
    RESULT_EACH(result, results->cases) {
        if (result.verdict != VERDICT_FAIL)
            continue;
        if (count++ == 0)
            printf("%sFailed:\n", prefix);
        if (count <= MOST_CASES_LISTED)
            print_case(prefix, result.id,
                       phrase(" on %s: %s%s%s%s%s", result.provider, result.kind_name,
                              summary_failed_hosts(results, &result).text,
                              result.failures > 0 ? "; " : "", summary_failure_rate(&result).text,
                              result.excused.is_true ? "; no worse than in the baseline" : "")
                           .text);
    }
    if (count > MOST_CASES_LISTED)
        printf("%s  and %zu more\n", prefix, count - MOST_CASES_LISTED);
}

void summary_print(const struct results *results, const char *prefix)
{
    const json_t *defects = results->defects;
    const json_t *cases = results->cases;
    const struct verdict_counts *summary = &results->summary;
    sweeps_print_tables(results->cases, prefix);
    for (size_t i = 0; i < json_array_size(defects); i++)
        print_defect(defect_tally_decode(json_array_get(defects, i)), prefix);
    print_failures(results, prefix);
    print_disturbed(cases, prefix);
    int64_t not_run = results->total - (int64_t)json_array_size(cases);
    if (json_array_size(cases) && (size_t)summary->of[VERDICT_SKIP] == json_array_size(cases))
        printf("%sEvery case was skipped, so nothing has been tested.\n", prefix);
    printf("%s%s%s in %s\n", prefix, summary_counts(summary).text,
           not_run ? phrase(", %d not run", (int)not_run).text : "",
           text_duration((int64_t)(results->seconds.value * SECOND)).text);
}
