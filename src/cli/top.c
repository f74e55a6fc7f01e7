#include "cli.h"

#include "fabdiag/host/nics.h"
#include "fabdiag/launch/launcher.h"
#include "fabdiag/protocol/run_file.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/quantity.h"
#include "fabdiag/util/signals.h"
#include "fabdiag/watch/agent/nic_pool.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct top {
    const struct arguments *arguments;
    struct tui_options options;
    bool prints;
    struct feed *feed;
    struct error error;
};

static json_t *read_nics(const struct tui_options *options, const json_t *before, double seconds)
{
    json_t *nics = options->pool ? nic_pool_read(options->pool)
                                 : nics_read(params_text(options->params, PARAM_HOST_SYSFS), NULL);
    nics_compare(nics, before, seconds);
    return nics;
}

struct tui_options make_tui_options(const struct arguments *arguments)
{
    return (struct tui_options){&arguments->params, read_nics, .delay_ns = SECOND};
}

static bool parse_pace(struct top *top)
{
    const struct arguments *arguments = top->arguments;
    uint64_t iterations = 0;
    if ((option_value(arguments, OPTION_DELAY) || option_value(arguments, OPTION_ITERATIONS)) &&
        !top->prints)
        return error_set(&top->error, "--delay and --iterations are for --batch");
    if (!option_number(arguments, OPTION_ITERATIONS, 1, INT64_MAX, &iterations, &top->error))
        return false;
    top->options.iterations = (int64_t)iterations;
    return option_time(arguments, OPTION_DELAY, 10 * MILLISECOND, &top->options.delay_ns,
                       &top->error);
}

static bool check_usage(struct top *top)
{
    const struct arguments *arguments = top->arguments;
    if (arguments->operands.count + !!option_value(arguments, OPTION_RUN) +
            !!option_value(arguments, OPTION_NICS) >
        1)
        return error_set(&top->error, "top shows one thing: a FILE, --run or --nics");
    return parse_pace(top);
}

static bool is_named(const json_t *run, const char *id)
{
    return !id || text_equal(id, run_file_id(run).text) ||
           text_equal(id, json_get_text(run, "job")) ||
           text_equal(id, phrase("%d", (int)json_get_integer(run, "pid")).text);
}

/* The runs that answer to the name, less those that turn out to be gone. Attaches to the last. */
static json_t *find_runs(struct top *top, const char *id)
{
    json_t *runs = run_file_list(top->options.params);
    for (size_t i = 0; i < json_array_size(runs);) {
        const json_t *run = json_array_get(runs, i);
        struct error cause;
        struct feed *feed = is_named(run, id) ? feed_attach(run, &cause) : NULL;
        if (!is_named(run, id) || (!feed && errno == ECONNREFUSED)) {
            json_array_remove(runs, i);
            continue;
        }
        if (!feed)
            top->error = cause;
        feed_close(top->feed);
        top->feed = feed;
        i++;
    }
    return runs;
}

static enum exit_code ask_which(const json_t *runs)
{
    fputs("fabdiag: several runs are in progress; choose one with --run ID\n", stderr);
    for (size_t i = 0; i <= json_array_size(runs); i++) {
        text_print_safely(stderr, run_file_line(i ? json_array_get(runs, i - 1) : NULL).text);
        fputc('\n', stderr);
    }
    return EXIT_BAD_INPUT;
}

static enum exit_code choose_run(struct top *top)
{
    const char *id = option_value(top->arguments, OPTION_RUN);
    json_t *runs = find_runs(top, id);
    size_t count = json_array_size(runs);
    enum exit_code code = EXIT_ALL_WELL;
    if (id && !count)
        error_describe(&top->error, NULL, "no run in progress has the id, job or process '%s'", id);
    if (count > 1) {
        feed_close(top->feed);
        top->feed = NULL;
        code = top->prints ? ask_which(runs) : code;
    } else if (!top->feed && (id || (count && top->prints))) {
        code = complain(EXIT_COULD_NOT_RUN, &top->error);
    } else if (!top->feed && count) {
        top->options.message = top->error.text;
    }
    top->options.looks_for_runs = true;
    json_decref(runs);
    return code;
}

static enum exit_code open_file(struct top *top, const char *path)
{
    json_t *run = text_ends_with(path, RUN_FILE_SUFFIX) ? run_file_read(path, &top->error) : NULL;
    top->feed = run ? feed_attach(run, &top->error) : feed_replay(path, &top->error);
    if (!top->feed && !path[strspn(path, "0123456789")])
        text_append(top->error.text, sizeof top->error.text, "; for a job or process, use --run %s",
                    path);
    enum exit_code code = top->feed
                              ? EXIT_ALL_WELL
                              : complain(run ? EXIT_COULD_NOT_RUN : EXIT_BAD_INPUT, &top->error);
    json_decref(run);
    return code;
}

static enum exit_code show(struct top *top)
{
    top->options.signals = signals_take_over();
    int signal_number = top->prints ? tui_print(top->feed, &top->options, &top->error)
                                    : tui_show(top->feed, &top->options);
    close(top->options.signals);
    if (signal_number < 0)
        return complain(EXIT_COULD_NOT_RUN, &top->error);
    return signal_number ? EXIT_AFTER_SIGNAL + signal_number : EXIT_ALL_WELL;
}

static enum exit_code show_allocation(struct top *top)
{
    if (launcher_own_task() > 0)
        return nic_pool_serve(top->options.params, signals_take_over(), &top->error)
                   ? EXIT_ALL_WELL
                   : complain(EXIT_COULD_NOT_RUN, &top->error);
    top->options.pool = nic_pool_open(top->options.params, &top->error);
    enum exit_code code = top->options.pool ? show(top) : complain(EXIT_COULD_NOT_RUN, &top->error);
    nic_pool_close(top->options.pool);
    return code;
}

static enum exit_code run_top(const struct arguments *arguments)
{
    struct top top = {arguments, make_tui_options(arguments),
                      .prints = option_value(arguments, OPTION_BATCH) != NULL};
    bool is_everywhere = launcher_own_task() >= 0 && !arguments->operands.count &&
                         !option_value(arguments, OPTION_RUN);
    /* Only `srun --pty` gives a terminal. */
    top.prints |= is_everywhere && !tui_check_terminal(&top.error);
    if (!check_usage(&top))
        return complain(EXIT_BAD_INPUT, &top.error);
    if (is_everywhere)
        return show_allocation(&top);
    if (!top.prints && !tui_check_terminal(&top.error)) {
        error_describe(&top.error, NULL, "top cannot draw: %s; 'top --batch' prints plain text",
                       top.error.text);
        return complain(EXIT_BAD_INPUT, &top.error);
    }
    enum exit_code code = arguments->operands.count ? open_file(&top, arguments->operands.items[0])
                          : option_value(arguments, OPTION_NICS) ? EXIT_ALL_WELL
                                                                 : choose_run(&top);
    return code == EXIT_ALL_WELL ? show(&top) : code;
}

const struct cli_command top_command = {
    "top",
    "[FILE]",
    "watch a run in progress, a recording, or this node's NICs",
    "Attaches to your run in progress, on this node or another, and offers a list if\n"
    "there are several. With none, it shows this node's NICs. FILE is a recording\n"
    "from 'run --record' to replay. In the view, ? lists the keys.",
    {OPTION_RUN, OPTION_NICS, OPTION_BATCH, OPTION_DELAY, OPTION_ITERATIONS, OPTION_SET,
     OPTION_CONFIG, OPTION_HELP},
    .run = run_top};
