/* The report for people: a line for each case, failures in full, and on a terminal colour and a
 * progress bar. */
#include "reporter.h"

#include "fabdiag/results/explanation.h"
#include "fabdiag/util/memory.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define PLAIN "\033[0m"
#define BOLD "\033[1m"
#define FAINT "\033[2m"

enum {
    BAR_WIDTH = 24,
    MOST_FRAMES = 12,
};

struct terminal {
    bool is_live;
    bool has_colour;
    bool shows_bar;
    int failures;
    struct phrase provider; /* of the last heading */
};

static const struct {
    const char *label;
    const char *colour;
} styles[VERDICT_FATAL + 1] = {
    [VERDICT_PASS] = {"pass ", "\033[32m"},
    [VERDICT_FAIL] = {"FAIL ", "\033[1;31m"},
    [VERDICT_SKIP] = {"skip ", "\033[36m"},
    [VERDICT_KNOWN] = {"known", "\033[33m"},
};

static void print_styled(const struct terminal *terminal, const char *style, const char *text)
{
    fputs(terminal->has_colour ? style : "", stdout);
    text_print_safely(stdout, text);
    fputs(terminal->has_colour && *style ? PLAIN : "", stdout);
}

static void print_detail(void *terminal, const char *label, const char *text)
{
    print_styled(terminal, FAINT, phrase("        %-12s ", label).text);
    text_print_safely(stdout, text);
    putchar('\n');
}

static void print_remarks(const struct terminal *terminal, const struct result *result,
                          bool verbose)
{
    enum verdict verdict = result->verdict;
    const char *key = NULL;
    json_t *value = NULL;
    if (*explain_disturbance(result).text)
        print_styled(terminal, BOLD, phrase("  (%s)", explain_disturbance(result).text).text);
    if (*summary_failure_rate(result).text)
        print_styled(terminal, BOLD, phrase("  (%s)", summary_failure_rate(result).text).text);
    if (result->oversubscribed.is_true)
        print_styled(terminal, FAINT, "  (short of CPUs)");
    if (verdict == VERDICT_SKIP || verdict == VERDICT_KNOWN)
        print_styled(
            terminal, FAINT,
            phrase("  %s", verdict == VERDICT_SKIP ? result->message : result->defect).text);
    if (*result->answer) {
        print_styled(terminal, BOLD, phrase("  %s", result->answer).text);
        if (*result->message)
            print_styled(terminal, FAINT, phrase(": %s", result->message).text);
    }
    json_object_foreach(result->measures, key, value)
        if (*explain_measures(value).text)
            print_styled(terminal, FAINT,
                         phrase("  %s: %s", key, explain_measures(value).text).text);
    json_object_foreach(result->observed, key, value)
        if (verbose || text_equal(key, "unchecked"))
            print_styled(terminal, FAINT, phrase("  %s: %s", key, json_string_value(value)).text);
}

static void print_case(struct terminal *terminal, const struct results *results,
                       const struct result *result, bool verbose)
{
    enum verdict verdict = result->verdict;
    if (!text_equal(terminal->provider.text, result->provider)) {
        TEXT_SET(terminal->provider.text, result->provider);
        putchar('\n');
        print_styled(terminal, BOLD, terminal->provider.text);
        putchar('\n');
    }
    if (styles[verdict].label)
        print_styled(terminal, styles[verdict].colour, phrase("  %s ", styles[verdict].label).text);
    text_print_safely(stdout, result->id);
    text_print_safely(stdout, summary_failed_hosts(results, result).text);
    print_remarks(terminal, result, verbose);
    putchar('\n');
    terminal->failures += verdict == VERDICT_FAIL;
    if (verdict == VERDICT_FAIL || (verbose && verdict == VERDICT_KNOWN))
        explain_failure(result, (struct explanation_sink){print_detail, terminal, MOST_FRAMES});
}

static void print_heading(struct terminal *terminal, const struct results *run)
{
    const char *no_colour = getenv("NO_COLOR");
    terminal->is_live = isatty(STDOUT_FILENO) && !text_equal(getenv("TERM"), "dumb");
    terminal->has_colour = terminal->is_live && !(no_colour && *no_colour);
    const json_t *hosts = run->hosts;
    int64_t total = run->total;
    struct phrase where = json_array_size(hosts) == 1
                              ? phrase("%s", json_string_value(json_array_get(hosts, 0)))
                              : phrase("%zu hosts", json_array_size(hosts));
    text_print_safely(stdout,
                      phrase("%d case%s on %s, with libfabric %s (%s)", (int)total,
                             total == 1 ? "" : "s", where.text, run->libfabric, run->library)
                          .text);
    putchar('\n');
    summary_print_differences(run, "");
}

/* It must not wrap, or it could not be erased. */
static void draw_bar(struct terminal *terminal, const struct results *results)
{
    size_t done = json_array_size(results->cases);
    size_t total = (size_t)LARGER(results->total, 1);
    char bar[BAR_WIDTH + 1] = "";
    for (size_t i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < done * BAR_WIDTH / total ? '#' : '.';
    struct winsize window = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    printf("%.*s", window.ws_col ? window.ws_col - 1 : 79,
           phrase("[%s] %zu of %zu, %d failed", bar, done, total, terminal->failures).text);
    terminal->shows_bar = true;
}

static void print(struct report_context *context, const struct event *event)
{
    struct terminal *terminal = context->state;
    if (event->kind != EVENT_RUN_STARTED && event->kind != EVENT_CASE_ENDED &&
        event->kind != EVENT_RUN_ENDED)
        return;
    if (terminal->shows_bar)
        fputs("\r\033[K", stdout);
    terminal->shows_bar = false;
    if (event->kind == EVENT_RUN_STARTED)
        print_heading(terminal, &context->results);
    if (event->kind == EVENT_CASE_ENDED) {
        struct result result = result_decode(event->data);
        print_case(terminal, &context->results, &result, context->options.verbose);
    }
    if (event->kind == EVENT_RUN_ENDED) {
        putchar('\n');
        summary_print(&context->results, "");
    } else if (terminal->is_live) {
        draw_bar(terminal, &context->results);
    }
}

const struct reporter terminal_reporter = {"pretty", sizeof(struct terminal), .print = print};
