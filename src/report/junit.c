/* JUnit's XML, as Jenkins and GitLab read it: a suite for each provider. */
#include "reporter.h"

#include "fabdiag/results/explanation.h"
#include "html.h"

enum {
    MOST_FRAMES = 48
};

/* The element that says how it ended, or NULL for a pass. What fails no run is no failure here. */
static const char *element_of(const json_t *result)
{
    const char *verdict = json_get_text(result, "verdict");
    if (text_equal(verdict, "pass"))
        return NULL;
    /* Against a baseline it is the other way round too. */
    const json_t *excused = json_object_get(result, "excused");
    return (excused ? json_is_false(excused) : text_equal(verdict, "fail")) ? "failure" : "skipped";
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

static void print_ending(FILE *stream, const char *element, const json_t *result)
{
    const char *defect = json_get_text(result, "defect");
    const char *kind = json_get_text(result, "kind");
    struct phrase rate = summary_failure_rate(result);
    char *message = text_format(
        "%s%s%s%s%s", *defect ? phrase("known defect %s: ", defect).text : "",
        json_get_text(result, "message"), *rate.text ? " (" : "", rate.text, *rate.text ? ")" : "");
    fprintf(stream, "      <%s", element);
    print_attribute(stream, "message", message);
    if (text_equal(element, "failure"))
        print_attribute(stream, "type", *kind ? kind : "skip");
    fputc('>', stream);
    if (*kind && text_equal(element, "failure"))
        explain_failure(result, (struct explanation_sink){print_detail, stream, MOST_FRAMES});
    fprintf(stream, "</%s>\n", element);
    free(message);
}

static void print_case(FILE *stream, const json_t *result)
{
    const char *element = element_of(result);
    fputs("    <testcase", stream);
    print_attribute(stream, "name", json_get_text(result, "id"));
    print_attribute(stream, "classname",
                    phrase("fabdiag.%s", json_get_text(result, "requested_provider")).text);
    fprintf(stream, " time=\"%.3f\"%s>\n", json_get_real(result, "seconds"), element ? "" : "/");
    if (!element)
        return;
    print_ending(stream, element, result);
    fputs("    </testcase>\n", stream);
}

/* Of one provider's cases, or with NULL of all. */
static void print_counts(FILE *stream, const json_t *results, const char *provider)
{
    size_t tests = 0;
    size_t failures = 0;
    size_t skipped = 0;
    double seconds = 0;
    const json_t *result = NULL;
    for (size_t i = 0; (result = json_array_get(json_object_get(results, "cases"), i)); i++) {
        if (provider && !text_equal(json_get_text(result, "provider"), provider))
            continue;
        tests++;
        failures += text_equal(element_of(result), "failure");
        skipped += text_equal(element_of(result), "skipped");
        seconds += json_get_real(result, "seconds");
    }
    bool has_error = !provider && json_object_get(results, "stopped");
    fprintf(stream, " tests=\"%zu\" failures=\"%zu\" errors=\"%d\"", tests + has_error, failures,
            has_error);
    if (provider)
        fprintf(stream, " skipped=\"%zu\"", skipped);
    fprintf(stream, " time=\"%.3f\">\n", provider ? seconds : json_get_real(results, "seconds"));
}

static void print_suite(FILE *stream, const json_t *results, const char *provider)
{
    fputs("  <testsuite", stream);
    print_attribute(stream, "name", provider);
    print_attribute(stream, "timestamp", phrase("%.19s", json_get_text(results, "started")).text);
    print_attribute(stream, "hostname", json_item_text(json_object_get(results, "hosts"), 0));
    print_counts(stream, results, provider);
    fputs("    <properties><property name=\"libfabric\"", stream);
    print_attribute(stream, "value", json_get_text(results, "libfabric"));
    fputs("/></properties>\n", stream);
    const json_t *result = NULL;
    for (size_t i = 0; (result = json_array_get(json_object_get(results, "cases"), i)); i++)
        if (text_equal(json_get_text(result, "provider"), provider))
            print_case(stream, result);
    fputs("  </testsuite>\n", stream);
}

static void print(FILE *stream, const json_t *results)
{
    const json_t *providers = json_object_get(results, "providers");
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"fabdiag\"", stream);
    print_counts(stream, results, NULL);
    for (size_t i = 0; i < json_array_size(providers); i++)
        print_suite(stream, results, json_item_text(providers, i));
    /* Or half a run would look like a whole one that has passed. */
    if (json_object_get(results, "stopped")) {
        fputs("  <testsuite name=\"run\" tests=\"1\" failures=\"0\" errors=\"1\">\n"
              "    <testcase name=\"finishes\" classname=\"fabdiag\"><error",
              stream);
        print_attribute(stream, "message", json_get_text(results, "stopped"));
        fputs("/></testcase>\n  </testsuite>\n", stream);
    }
    fputs("</testsuites>\n", stream);
}

const struct reporter junit_reporter = {"junit", .form = print};
