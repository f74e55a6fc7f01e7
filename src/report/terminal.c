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
    const char *verdict;
    const char *label;
    const char *colour;
} styles[] = {
    {"pass", "pass ", "\033[32m"},
    {"fail", "FAIL ", "\033[1;31m"},
    {"skip", "skip ", "\033[36m"},
    {"known", "known", "\033[33m"},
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

static void print_remarks(const struct terminal *terminal, json_t *result, bool verbose)
{
    const char *verdict = json_get_text(result, "verdict");
    const char *key = NULL;
    json_t *value = NULL;
    if (*explain_disturbance(result).text)
        print_styled(terminal, BOLD, phrase("  (%s)", explain_disturbance(result).text).text);
    if (*summary_failure_rate(result).text)
        print_styled(terminal, BOLD, phrase("  (%s)", summary_failure_rate(result).text).text);
    if (json_get_flag(result, "oversubscribed"))
        print_styled(terminal, FAINT, "  (short of CPUs)");
    if (text_equal(verdict, "skip") || text_equal(verdict, "known"))
        print_styled(terminal, FAINT,
                     phrase("  %s", json_get_text(result, text_equal(verdict, "skip") ? "message"
                                                                                      : "defect"))
                         .text);
    if (json_object_get(result, "answer")) {
        print_styled(terminal, BOLD, phrase("  %s", json_get_text(result, "answer")).text);
        if (*json_get_text(result, "message"))
            print_styled(terminal, FAINT, phrase(": %s", json_get_text(result, "message")).text);
    }
    json_object_foreach(json_object_get(result, "measures"), key, value)
        if (*explain_measures(value).text)
            print_styled(terminal, FAINT,
                         phrase("  %s: %s", key, explain_measures(value).text).text);
    json_object_foreach(verbose ? json_object_get(result, "observed") : NULL, key, value)
        print_styled(terminal, FAINT, phrase("  %s: %s", key, json_string_value(value)).text);
}

static void print_case(struct terminal *terminal, const json_t *results, json_t *result,
                       bool verbose)
{
    const char *verdict = json_get_text(result, "verdict");
    if (!text_equal(terminal->provider.text, json_get_text(result, "provider"))) {
        TEXT_SET(terminal->provider.text, json_get_text(result, "provider"));
        putchar('\n');
        print_styled(terminal, BOLD, terminal->provider.text);
        putchar('\n');
    }
    for (size_t i = 0; i < COUNT_OF(styles); i++)
        if (text_equal(styles[i].verdict, verdict))
            print_styled(terminal, styles[i].colour, phrase("  %s ", styles[i].label).text);
    text_print_safely(stdout, json_get_text(result, "id"));
    text_print_safely(stdout, summary_failed_hosts(results, result).text);
    print_remarks(terminal, result, verbose);
    putchar('\n');
    terminal->failures += text_equal(verdict, "fail");
    if (text_equal(verdict, "fail") || (verbose && text_equal(verdict, "known")))
        explain_failure(result, (struct explanation_sink){print_detail, terminal, MOST_FRAMES});
}

static void print_heading(struct terminal *terminal, const json_t *run)
{
    const char *no_colour = getenv("NO_COLOR");
    terminal->is_live = isatty(STDOUT_FILENO) && !text_equal(getenv("TERM"), "dumb");
    terminal->has_colour = terminal->is_live && !(no_colour && *no_colour);
    const json_t *hosts = json_object_get(run, "hosts");
    int64_t total = json_get_integer(run, "total");
    struct phrase where = json_array_size(hosts) == 1
                              ? phrase("%s", json_string_value(json_array_get(hosts, 0)))
                              : phrase("%zu hosts", json_array_size(hosts));
    text_print_safely(stdout, phrase("%d case%s on %s, with libfabric %s (%s)", (int)total,
                                     total == 1 ? "" : "s", where.text,
                                     json_get_text(run, "libfabric"), json_get_text(run, "library"))
                                  .text);
    putchar('\n');
    summary_print_differences(run, "");
}

/* It must not wrap, or it could not be erased. */
static void draw_bar(struct terminal *terminal, const json_t *results)
{
    size_t done = json_array_size(json_object_get(results, "cases"));
    size_t total = (size_t)LARGER(json_get_integer(results, "total"), 1);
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
        print_heading(terminal, event->data);
    if (event->kind == EVENT_CASE_ENDED)
        print_case(terminal, context->results, event->data, context->options.verbose);
    if (event->kind == EVENT_RUN_ENDED) {
        putchar('\n');
        summary_print(context->results, "");
    } else if (terminal->is_live) {
        draw_bar(terminal, context->results);
    }
}

const struct reporter terminal_reporter = {"pretty", sizeof(struct terminal), .print = print};
