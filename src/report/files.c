/* Documents on their way to files, and results on their way back. */
#include "reporter.h"

#include "fabdiag/results/redaction.h"
#include "fabdiag/results/results.h"
#include "fabdiag/util/document.h"
#include "fabdiag/util/memory.h"

#include <errno.h>
#include <string.h>

#define MOST_RESULT_BYTES ((size_t)1 << 30)

bool report_write(report_form *form, const json_t *document, const char *path, struct error *error)
{
    if (text_equal(path, "-")) {
        form(stdout, document);
        return fflush(stdout) == 0 ||
               error_set(error, "cannot write to standard output: %s", strerror(errno));
    }
    struct bytes text = {0};
    FILE *stream = memory_stream(&text.data, &text.size);
    form(stream, document);
    fclose(stream);
    bool ok = file_replace(path, text.data, error);
    free(text.data);
    return ok;
}

static void print_json(FILE *stream, const json_t *document)
{
    json_dumpf(document, stream, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
    fputc('\n', stream);
}

const struct reporter json_reporter = {"json", .form = print_json};

bool report_write_json(const json_t *document, const char *path, struct error *error)
{
    return report_write(print_json, document, path, error);
}

/* It would otherwise pass for a measure that is unknown. NULL if there is none. */
static const char *find_quoted_measure(const struct result *result)
{
    const char *step = NULL;
    const char *name = NULL;
    json_t *measures = NULL;
    json_t *value = NULL;
    json_object_foreach(result->measures, step, measures)
        json_object_foreach(measures, name, value)
            if (json_is_string(value))
                return name;
    return NULL;
}

static bool check_results(struct results results, const char *path, struct error *error)
{
    const char *format = results.format;
    if (text_starts_with(format, "fabdiag-explore/"))
        return error_set(error, "%s: it is from 'explore'; name a finding's own file instead",
                         path);
    if (!text_equal(format, RESULTS_FORMAT))
        return error_set(error, "%s: %s", path,
                         text_starts_with(format, "fabdiag-results/")
                             ? phrase("its format, %.50s, needs a newer fabdiag", format).text
                             : "it is not what 'fabdiag run --json' writes");
    if (!json_is_array(results.cases))
        return error_set(error, "%s: it has no list of cases", path);
    RESULT_EACH(result, results.cases) {
        if (!*result.id || !*result.provider || !verdict_parse(result.verdict_name))
            return error_set(
                error,
                "%s: case %zu needs an id, a provider, and the verdict pass, fail, skip or known",
                path, result_index + 1);
        if (find_quoted_measure(&result))
            return error_set(error, "%s: in case %zu, the measure '%s' is text; remove its quotes",
                             path, result_index + 1, find_quoted_measure(&result));
    }
    return true;
}

json_t *results_load_whole(const char *path, struct error *error)
{
    struct bytes source;
    if (!file_read(path, MOST_RESULT_BYTES, &source, error))
        return NULL;
    char *text = document_text(source);
    free(source.data);
    json_error_t cause;
    json_t *results = json_loads(text, JSON_REJECT_DUPLICATES, &cause);
    free(text);
    if (!results)
        error_describe(error,
                       &(struct position){path, LARGER(cause.line, 1), LARGER(cause.column, 1)},
                       "the results are damaged, or are not JSON: %s", cause.text);
    json_t *run = results_of_cases(results);
    redact_results(run);
    if (results && (!run || check_results(results_decode(run), path, error)))
        return results;
    json_decref(results);
    return NULL;
}

json_t *results_load(const char *path, struct error *error)
{
    json_t *whole = results_load_whole(path, error);
    json_t *run = json_incref(results_of_cases(whole));
    if (whole && !run)
        error_describe(error, NULL, "%s: that triage ended before it ran any scenario", path);
    json_decref(whole);
    return run;
}
