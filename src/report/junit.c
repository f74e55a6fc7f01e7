/* JUnit's XML, as Jenkins and GitLab read it: a suite for each provider. */
#include "reporter.h"

#include "fabdiag/results/explanation.h"
#include "html.h"

enum {
    MOST_FRAMES = 48
};

/* What fails no run is no failure here. Against a baseline, whatever is worse is one. */
static bool is_failure(const struct result *result)
{
    return result->verdict != VERDICT_PASS &&
           (result->excused.is_given ? !result->excused.is_true : result->verdict == VERDICT_FAIL);
}

static void print_attribute(FILE *stream, const char *name, const char *value)
{
    fprintf(stream, " %s=\"", name);
    html_text(stream, value);
    fputc('"', stream);
}

static void print_detail(void *stream, const char *label, const char *text)
{
    html_text(stream, phrase("%-12s ", label).text);
    html_text(stream, text);
    fputc('\n', stream);
}

static void print_ending(FILE *stream, const struct result *result)
{
    const char *element = is_failure(result) ? "failure" : "skipped";
    const char *defect = result->defect;
    const char *kind = result->kind_name;
    struct phrase rate = summary_failure_rate(result);
    char *message =
        text_format("%s%s%s%s%s", *defect ? phrase("known defect %s: ", defect).text : "",
                    result->message, *rate.text ? " (" : "", rate.text, *rate.text ? ")" : "");
    fprintf(stream, "      <%s", element);
    print_attribute(stream, "message", message);
    if (is_failure(result))
        print_attribute(stream, "type", *kind ? kind : "skip");
    fputc('>', stream);
    if (*kind && is_failure(result))
        explain_failure(result, (struct explanation_sink){print_detail, stream, MOST_FRAMES});
    fprintf(stream, "</%s>\n", element);
    free(message);
}

static void print_case(FILE *stream, const struct result *result)
{
    bool has_passed = result->verdict == VERDICT_PASS;
    fputs("    <testcase", stream);
    print_attribute(stream, "name", result->id);
    print_attribute(stream, "classname", phrase("fabdiag.%s", result->requested_provider).text);
    fprintf(stream, " time=\"%.3f\"%s>\n", result->seconds.value, has_passed ? "/" : "");
    if (has_passed)
        return;
    print_ending(stream, result);
    fputs("    </testcase>\n", stream);
}

/* Of one provider's cases, or with NULL of all. */
static void print_counts(FILE *stream, const struct results *results, const char *provider)
{
    size_t tests = 0;
    size_t failures = 0;
    size_t skipped = 0;
    double seconds = 0;
    RESULT_EACH(result, results->cases) {
        if (provider && !text_equal(result.provider, provider))
            continue;
        tests++;
        failures += is_failure(&result);
        skipped += result.verdict != VERDICT_PASS && !is_failure(&result);
        seconds += result.seconds.value;
    }
    bool has_error = !provider && *results->stopped;
    fprintf(stream, " tests=\"%zu\" failures=\"%zu\" errors=\"%d\"", tests + has_error, failures,
            has_error);
    if (provider)
        fprintf(stream, " skipped=\"%zu\"", skipped);
    fprintf(stream, " time=\"%.3f\">\n", provider ? seconds : results->seconds.value);
}

static void print_suite(FILE *stream, const struct results *results, const char *provider)
{
    fputs("  <testsuite", stream);
    print_attribute(stream, "name", provider);
    print_attribute(stream, "timestamp", phrase("%.19s", results->started).text);
    print_attribute(stream, "hostname", json_item_text(results->hosts, 0));
    print_counts(stream, results, provider);
    fputs("    <properties><property name=\"libfabric\"", stream);
    print_attribute(stream, "value", results->libfabric);
    fputs("/></properties>\n", stream);
    RESULT_EACH(result, results->cases)
        if (text_equal(result.provider, provider))
            print_case(stream, &result);
    fputs("  </testsuite>\n", stream);
}

static void print(FILE *stream, const json_t *document)
{
    struct results results = results_decode(document);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"fabdiag\"", stream);
    print_counts(stream, &results, NULL);
    for (size_t i = 0; i < json_array_size(results.providers); i++)
        print_suite(stream, &results, json_item_text(results.providers, i));
    /* Or half a run would look like a whole one that has passed. */
    if (*results.stopped) {
        fputs("  <testsuite name=\"run\" tests=\"1\" failures=\"0\" errors=\"1\">\n"
              "    <testcase name=\"finishes\" classname=\"fabdiag\"><error",
              stream);
        print_attribute(stream, "message", results.stopped);
        fputs("/></testcase>\n  </testsuite>\n", stream);
    }
    fputs("</testsuites>\n", stream);
}

const struct reporter junit_reporter = {"junit", .form = print};
