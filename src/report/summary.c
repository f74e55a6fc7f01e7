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

struct phrase summary_counts(const json_t *summary)
{
    return phrase("%d passed, %d failed, %d skipped, %d known",
                  (int)json_get_integer(summary, "pass"), (int)json_get_integer(summary, "fail"),
                  (int)json_get_integer(summary, "skip"), (int)json_get_integer(summary, "known"));
}

struct phrase summary_failure_rate(const json_t *result)
{
    int64_t failures = json_get_integer(result, "failures");
    return failures ? phrase("failed %d of %d runs", (int)failures,
                             (int)json_get_integer(result, "runs"))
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

static void print_defect(const json_t *defect, const char *prefix)
{
    char *providers = json_join(json_object_get(defect, "providers"), ", ");
    size_t failed = json_array_size(json_object_get(defect, "failed"));
    const json_t *passed = json_object_get(defect, "passed");
    char *heading =
        failed ? text_format("Known defect %s (%s; %zu case%s):", json_get_text(defect, "id"),
                             providers, failed, failed == 1 ? "" : "s")
               : text_format("Known defect %s (%s) did not show:", json_get_text(defect, "id"),
                             providers);
    print_wrapped(prefix, "", heading);
    print_wrapped(prefix, "  ", json_get_text(defect, "summary"));
    for (size_t i = 0; i < SMALLER(json_array_size(passed), MOST_CASES_LISTED); i++)
        print_case(prefix, json_string_value(json_array_get(passed, i)), " is listed, but passed");
    free(heading);
    free(providers);
}

/* Their verdicts may be the person's doing, so nobody should take them for the provider's. */
static void print_disturbed(const json_t *cases, const char *prefix)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(cases); i++)
        count += json_object_get(json_array_get(cases, i), "disturbed") != NULL;
    if (count)
        printf("%s%zu case%s disturbed by hand.\n", prefix, count, count == 1 ? " was" : "s were");
}

struct phrase summary_failed_hosts(const json_t *results, const json_t *result)
{
    const json_t *hosts = json_object_get(result, "failed_hosts");
    return json_array_size(hosts) && json_array_size(json_object_get(results, "hosts")) > 1
               ? phrase(" on %s", hostlist_phrase(hosts).text)
               : (struct phrase){""};
}

void summary_print_differences(const json_t *results, const char *prefix)
{
    const json_t *differences = json_object_get(results, "differences");
    for (size_t i = 0; i < json_array_size(differences); i++) {
        bool among_tasks = json_object_get(json_array_get(differences, i), "tasks") != NULL;
        printf("%s%s differ: ", prefix, among_tasks ? "Tasks" : "Nodes");
        text_print_safely(stdout, json_get_text(json_array_get(differences, i), "message"));
        putchar('\n');
    }
}

static void print_failures(const json_t *results, const char *prefix)
{
    const json_t *cases = json_object_get(results, "cases");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *result = json_array_get(cases, i);
        if (!text_equal(json_get_text(result, "verdict"), "fail"))
            continue;
        if (count++ == 0)
            printf("%sFailed:\n", prefix);
        if (count <= MOST_CASES_LISTED)
            print_case(
                prefix, json_get_text(result, "id"),
                phrase(" on %s: %s%s%s%s%s", json_get_text(result, "provider"),
                       json_get_text(result, "kind"), summary_failed_hosts(results, result).text,
                       json_get_integer(result, "failures") ? "; " : "",
                       summary_failure_rate(result).text,
                       json_get_flag(result, "excused") ? "; no worse than in the baseline" : "")
                    .text);
    }
    if (count > MOST_CASES_LISTED)
        printf("%s  and %zu more\n", prefix, count - MOST_CASES_LISTED);
}

void summary_print(const json_t *results, const char *prefix)
{
    const json_t *defects = json_object_get(results, "defects");
    const json_t *cases = json_object_get(results, "cases");
    const json_t *summary = json_object_get(results, "summary");
    sweeps_print_tables(results, prefix);
    for (size_t i = 0; i < json_array_size(defects); i++)
        print_defect(json_array_get(defects, i), prefix);
    print_failures(results, prefix);
    print_disturbed(cases, prefix);
    int64_t not_run = json_get_integer(results, "total") - (int64_t)json_array_size(cases);
    if (json_array_size(cases) &&
        (size_t)json_get_integer(summary, "skip") == json_array_size(cases))
        printf("%sEvery case was skipped, so nothing has been tested.\n", prefix);
    printf("%s%s%s in %s\n", prefix, summary_counts(summary).text,
           not_run ? phrase(", %d not run", (int)not_run).text : "",
           text_duration((int64_t)(json_get_real(results, "seconds") * SECOND)).text);
}
