/* The first screen as plain text, again and again, for job logs. */
#include "view.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/signals.h"

enum {
    WIDTH = 144,
    OVERVIEW_WIDTH = 100,
    SPARE_ROWS = 300, /* for what is said of ranks in trouble, or of NICs */
};

struct printer {
    struct view view;
    struct poller poller;
    int64_t printed;
    int64_t printed_ns;
    int signal_number;
};

static void print_part(struct view *view, int width, int height,
                       void (*draw)(struct view *view, struct sheet *sheet))
{
    struct canvas canvas = {0};
    canvas_reset(&canvas, width, height);
    draw(view, &(struct sheet){&canvas, .height = height});
    canvas_print(&canvas, stdout);
    canvas_free(&canvas);
}

static void draw_overview(struct view *view, struct sheet *sheet)
{
    overview_draw(view, sheet);
}

static void print_failures(const struct snapshot *snapshot)
{
    ARRAY_EACH(entry, snapshot->cases) {
        if (entry->verdict != VERDICT_FAIL)
            continue;
        char *line = text_format("FAIL  %s on %s: %s", entry->id, entry->provider,
                                 result_decode(entry->result).message);
        text_print_safely(stdout, line);
        putchar('\n');
        free(line);
    }
}

static void print_sample(struct printer *printer)
{
    struct view *view = &printer->view;
    view->is_plain = true;
    printer->printed_ns = clock_now_ns();
    view_refresh(view);
    if (printer->printed++)
        putchar('\n');
    print_part(view, OVERVIEW_WIDTH, OVERVIEW_HEIGHT, draw_overview);
    print_part(view, WIDTH, (int)(view->ranks.count + 4 * json_array_size(view->nics)) + SPARE_ROWS,
               view->feed ? ranks_draw : nics_draw);
    if (view_is_of_program(view))
        print_part(view, WIDTH, (int)view->ranks.count + SPARE_ROWS, waits_draw);
    if (*view->message.text) {
        text_print_safely(stdout, view->message.text);
        putchar('\n');
    }
    view_say(view, "");
    if (view->snapshot.ending)
        print_failures(&view->snapshot);
    fflush(stdout);
}

static bool goes_on(const struct printer *printer)
{
    int64_t limit = printer->view.options->iterations;
    return !printer->signal_number && !ferror(stdout) && (!limit || printer->printed < limit);
}

/* Or until the feed has something. */
static void wait_until(struct printer *printer, int64_t deadline_ns)
{
    int signals = printer->view.options->signals;
    bool has_signal = false;
    poller_watch(&printer->poller, signals, POLLIN, &has_signal);
    poller_wake_at(&printer->poller, deadline_ns);
    if (feed_is_live(printer->view.feed))
        feed_watch(printer->view.feed, &printer->poller);
    poller_wait(&printer->poller);
    printer->signal_number = has_signal ? signals_read(signals) : 0;
}

/* Samples do not come on the dot, and one that is a little early is better than the next. */
static double next_due(const struct view *view)
{
    return view->snapshot.seconds + (double)view->options->delay_ns / SECOND * 0.9;
}

static void print_recording(struct printer *printer)
{
    struct view *view = &printer->view;
    struct replay *replay = view->feed->replay;
    replay->is_paused = true;
    for (double due = 0; goes_on(printer) && !replay_is_at_end(replay); due = next_due(view)) {
        replay_seek(replay, &view->snapshot, replay_next_sample(replay, due));
        print_sample(printer);
        wait_until(printer, 1);
    }
}

static bool print_run(struct printer *printer, struct error *error)
{
    struct view *view = &printer->view;
    uint64_t samples = 0;
    for (double due = 0; goes_on(printer) && !view->snapshot.ending;) {
        if (!feed_is_live(view->feed))
            return error_set(error,
                             view->snapshot.run
                                 ? "the run has gone without an ending"
                                 : "the run has ended, or has refused the token in its run file");
        wait_until(printer, clock_now_ns() + SECOND);
        feed_pump(view->feed, &view->snapshot);
        if (view_is_silent(view) && !view->snapshot.run)
            return error_set(error, "the run does not answer; its first task may be stopped");
        if (view->snapshot.ending ||
            (view_is_silent(view) &&
             clock_now_ns() - printer->printed_ns >= view->options->delay_ns) ||
            (view->snapshot.sample_count > samples && view->snapshot.seconds >= due)) {
            print_sample(printer);
            due = next_due(view);
        }
        samples = view->snapshot.sample_count;
    }
    return true;
}

/* Until a run starts, so that a job script can start this first. */
static void print_nics(struct printer *printer)
{
    struct view *view = &printer->view;
    view_refresh(view);
    /* A rate takes two readings. */
    for (int64_t pause_ns = SMALLER(view->options->delay_ns, SECOND); goes_on(printer);
         pause_ns = view->options->delay_ns) {
        wait_until(printer, clock_now_ns() + pause_ns);
        view_refresh(view);
        struct error unreachable;
        if (json_array_size(view->runs) == 1 &&
            (view->feed = feed_attach(json_array_get(view->runs, 0), &unreachable)))
            break;
        if (!printer->signal_number)
            print_sample(printer);
    }
    view_open(view, SCREEN_RANKS);
}

int tui_print(struct feed *feed, const struct tui_options *options, struct error *error)
{
    struct printer printer = {0};
    bool ok = true;
    view_start(&printer.view, feed, options);
    if (!feed)
        print_nics(&printer);
    if (feed && feed->replay)
        print_recording(&printer);
    else if (printer.view.feed)
        ok = print_run(&printer, error);
    view_clear(&printer.view);
    poller_free(&printer.poller);
    return ok ? printer.signal_number : -1;
}
