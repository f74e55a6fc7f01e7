/* The results of a run for a browser: failures first, then curves, then every case by provider. */
#include "reporter.h"

#include "fabdiag/results/explanation.h"
#include "fabdiag/util/hostlist.h"
#include "html.h"
#include "sweeps.h"

enum {
    MOST_FRAMES = 24
};

static const char style[] =
    ".verdict { padding: 0.5em 1em; border-left: 0.4em solid #2e7d32; background: #f4f4f4; "
    "font-weight: 600 }\n"
    ".verdict.bad { border-color: #c62828 }\n"
    "tr { border-bottom: 1px solid #ddd } td { vertical-align: top; overflow-wrap: anywhere }\n"
    ".cases td:first-child { width: 38em } .cases td + td { min-width: 12em }\n"
    ".pass { color: #2e7d32 } .fail { color: #c62828; font-weight: 700 } .known { color: #9a6700 } "
    ".skip, small { color: #666 }\n"
    "pre { background: #f4f4f4; padding: 0.6em; white-space: pre-wrap; overflow-wrap: anywhere; "
    "font-size: 13px }\n"
    "summary { cursor: pointer } figure { display: inline-block; vertical-align: top; margin: 0 "
    "1em 1em 0 }\n"
    "figcaption { font-weight: 600 } svg { font-size: 12px; max-width: 100% }\n"
    ".grid { stroke: #e0e0e0 } .threshold { stroke: #444; stroke-dasharray: 4 3 }\n";

static void print_fact(FILE *stream, const char *name, const char *value)
{
    fputs("<tr>", stream);
    html_element(stream, "th", name);
    html_element(stream, "td", value);
}

static void print_origin(FILE *stream, const struct results *results)
{
    json_t *maps[] = {results->libfabric_parameters, results->parameters};
    fputs("<table>\n", stream);
    print_fact(stream, "hosts", hostlist_phrase(results->hosts).text);
    print_fact(stream, "libfabric", results->libfabric);
    print_fact(stream, "library", results->library);
    print_fact(stream, "started", results->started);
    print_fact(stream, "command", results->command);
    print_fact(stream, "fabdiag", results->fabdiag);
    const json_t *differences = results->differences;
    for (size_t i = 0; i < json_array_size(differences); i++)
        print_fact(stream,
                   json_object_get(json_array_get(differences, i), "tasks") ? "tasks differ"
                                                                            : "nodes differ",
                   json_get_text(json_array_get(differences, i), "message"));
    fputs("</table>\n<details><summary>Parameters</summary><table>\n", stream);
    const char *name = NULL;
    json_t *value = NULL;
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        json_object_foreach(maps[i], name, value)
            print_fact(stream, name, json_string_value(value));
    fputs("</table></details>\n", stream);
}

static void print_detail(void *stream, const char *label, const char *text)
{
    html_text(stream, phrase("%-12s ", label).text);
    html_text(stream, text);
    fputc('\n', stream);
}

/* The failures of that defect, folded; or with NULL the unexplained ones, open. */
static void print_explanations(FILE *stream, const struct results *results, const char *defect)
{
    RESULT_EACH(result, results->cases) {
        if (result.verdict != (defect ? VERDICT_KNOWN : VERDICT_FAIL) ||
            (defect && !text_equal(result.defect, defect)))
            continue;
        fprintf(stream, "<details id=\"case-%zu\"%s>", result_index, defect ? "" : " open");
        html_element(stream, "summary",
                     phrase("%.200s on %.60s  %s", result.id, result.provider,
                            summary_failure_rate(&result).text)
                         .text);
        html_element(stream, "p", result.about);
        fputs("<pre>", stream);
        explain_failure(&result, (struct explanation_sink){print_detail, stream, MOST_FRAMES});
        fputs("</pre></details>\n", stream);
    }
}

static void print_defects(FILE *stream, const struct results *results)
{
    bool has_heading = false;
    for (size_t i = 0; i < json_array_size(results->defects); i++) {
        struct defect_tally defect = defect_tally_decode(json_array_get(results->defects, i));
        if (!json_array_size(defect.failed))
            continue;
        fputs(has_heading ? "" : "<h2>Known defects</h2>\n", stream);
        has_heading = true;
        html_element(stream, "h3", defect.id);
        html_element(stream, "p", defect.summary);
        html_element(stream, "small", defect.evidence);
        print_explanations(stream, results, defect.id);
    }
}

static void print_curves(FILE *stream, const struct results *results)
{
    struct sweeps sweeps = sweeps_find(results->cases);
    fputs(sweeps.all.count ? "<h2>Latency and bandwidth</h2>\n" : "", stream);
    ARRAY_EACH(sweep, sweeps.all) {
        fputs("<figure>", stream);
        html_element(stream, "figcaption",
                     phrase("%.200s on %.60s%s", sweep->scenario, sweep->provider,
                            sweep->was_starved ? " (short of CPUs)" : "")
                         .text);
        sweep_print_curves(stream, sweep);
        fputs("</figure>\n", stream);
    }
    sweeps_free(&sweeps);
}

static void print_remarks(FILE *stream, const struct result *result)
{
    const char *key = NULL;
    json_t *value = NULL;
    if (!*result->kind_name && *result->message)
        html_element(stream, "small", result->message);
    json_object_foreach(result->measures, key, value)
        if (*explain_measures(value).text)
            html_element(stream, "small", phrase("%s: %s", key, explain_measures(value).text).text);
    json_object_foreach(result->observed, key, value)
        html_element(stream, "small", phrase("%s: %s", key, json_string_value(value)).text);
}

static void print_cell(FILE *stream, const struct results *results, const json_t *place)
{
    struct result result =
        result_decode(place ? json_array_get(results->cases, json_integer_value(place)) : NULL);
    const char *verdict = verdict_names[result.verdict];
    fputs("<td>", stream);
    if (*result.kind_name)
        fprintf(stream, "<a class=\"%s\" href=\"#case-%lld\">%s: %s</a>\n", verdict,
                (long long)json_integer_value(place), verdict, result.kind_name);
    else
        fprintf(stream, "<span class=\"%s\">%s</span>\n", verdict, verdict);
    print_remarks(stream, &result);
}

static void print_cases(FILE *stream, const struct results *results)
{
    const json_t *providers = results->providers;
    json_t *places = json_object(); /* by id and provider */
    RESULT_EACH(result, results->cases)
        json_set_integer(json_child_object(places, result.id), result.provider,
                         (int64_t)result_index);
    fputs("<h2>Cases</h2>\n<table class=\"cases\">\n<tr><th>case", stream);
    for (size_t i = 0; i < json_array_size(providers); i++)
        html_element(stream, "th", json_item_text(providers, i));
    const char *id = NULL;
    json_t *by_provider = NULL;
    json_object_foreach(places, id, by_provider) {
        fputs("<tr>", stream);
        html_element(stream, "td", id);
        for (size_t i = 0; i < json_array_size(providers); i++)
            print_cell(stream, results, json_object_get(by_provider, json_item_text(providers, i)));
    }
    fputs("</table>\n", stream);
    json_decref(places);
}

static void print(FILE *stream, const json_t *document)
{
    struct results results = results_decode(document);
    const char *stopped = results.stopped;
    html_open(stream, "fabdiag results", style);
    html_element(stream,
                 results.summary.of[VERDICT_FAIL] || *stopped ? "p class=\"verdict bad\""
                                                              : "p class=\"verdict\"",
                 phrase("%s%s%.200s", summary_counts(&results.summary).text,
                        *stopped ? "; cut short: " : "", stopped)
                     .text);
    print_origin(stream, &results);
    fputs(results.summary.of[VERDICT_FAIL] ? "<h2>Failures</h2>\n" : "", stream);
    print_explanations(stream, &results, NULL);
    print_curves(stream, &results);
    print_defects(stream, &results);
    print_cases(stream, &results);
    html_close(stream);
}

const struct reporter html_reporter = {"html", .form = print};
