/* The view's loop on a terminal. */
#include "terminal.h"
#include "view.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/signals.h"

#include <signal.h>
#include <unistd.h>

/* A view often shares a CPU with the ranks, so news is drawn no more often than this. */
#define SHORTEST_FRAME_NS (100 * MILLISECOND)
#define LONGEST_FRAME_NS SECOND

struct loop {
    struct view view;
    struct terminal *terminal;
    struct canvas canvas;
    struct poller poller;
    int64_t drawn_ns;
    int64_t next_frame_ns;
    int signal_number;
};

static void draw(struct loop *loop)
{
    view_refresh(&loop->view);
    terminal_prepare(loop->terminal, &loop->canvas);
    view_draw(&loop->view, &loop->canvas);
    terminal_show(loop->terminal, &loop->canvas);
    loop->drawn_ns = clock_now_ns();
    loop->next_frame_ns = loop->drawn_ns + LONGEST_FRAME_NS;
}

/* A key acts on the rank and case that were last drawn, though the lists may have changed. */
static void take_keys(struct loop *loop)
{
    for (int key; !loop->view.quits && (key = terminal_read_key(loop->terminal));) {
        view_refresh(&loop->view);
        view_press(&loop->view, key);
        loop->next_frame_ns = 0;
    }
}

static void await_news(struct loop *loop)
{
    struct view *view = &loop->view;
    bool has_input = false;
    bool has_signal = false;
    poller_watch(&loop->poller, view->options->signals, POLLIN, &has_signal);
    if (loop->terminal) {
        poller_watch(&loop->poller, STDIN_FILENO, POLLIN, &has_input);
        poller_wake_at(&loop->poller, loop->next_frame_ns);
    }
    feed_watch(view->feed, &loop->poller);
    poller_wait(&loop->poller);
    loop->signal_number = has_signal ? signals_read(view->options->signals)
                          : has_input && !isatty(STDIN_FILENO) ? SIGHUP
                                                               : 0;
    feed_pump(view->feed, &view->snapshot);
    if (view->feed && (view->feed->replay || view->feed->heard_ns > loop->drawn_ns))
        loop->next_frame_ns = SMALLER(loop->next_frame_ns, loop->drawn_ns + SHORTEST_FRAME_NS);
}

/* Until its run has started, the command may still have a complaint to print. One that goes without
 * an ending has crashed. */
static bool has_lost_own_run(const struct view *view)
{
    return view->options->is_own && !feed_is_live(view->feed) && !view->snapshot.ending;
}

int tui_show(struct feed *feed, const struct tui_options *options)
{
    struct loop loop = {0};
    struct view *view = &loop.view;
    view_start(view, feed, options);
    view_refresh(view);
    if (json_array_size(view->runs) > 1)
        view_open(view, SCREEN_RUNS);
    view_say(view, options->message ? options->message : "");
    while (!view->quits && !loop.signal_number && !has_lost_own_run(view)) {
        if (!loop.terminal && (!options->is_own || view->snapshot.run))
            loop.terminal = terminal_open();
        if (loop.terminal)
            take_keys(&loop);
        if (loop.terminal && clock_now_ns() >= loop.next_frame_ns)
            draw(&loop);
        if (!view->quits)
            await_news(&loop);
    }
    terminal_close(loop.terminal);
    view_clear(view);
    canvas_free(&loop.canvas);
    poller_free(&loop.poller);
    return loop.signal_number;
}
