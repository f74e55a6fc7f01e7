/* Any file is refused with a reason, or replays on every screen. */
#include "fuzz.h"

#include "../../src/tui/view.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    STOPS = 3
};

static json_t *read_no_nics(const struct tui_options *options, const json_t *before, double seconds)
{
    (void)options, (void)before, (void)seconds;
    return json_array();
}

static void draw_screens(struct view *view)
{
    for (int screen = 0; screen < SCREEN_RUNS; screen++) {
        struct canvas canvas = {0};
        view_open(view, screen);
        view_refresh(view);
        canvas_reset(&canvas, 80, 24);
        view_draw(view, &canvas);
        canvas_free(&canvas);
    }
}

static void replay(struct feed *feed)
{
    struct params params;
    struct error error;
    PROMISE(params_load(&params, NULL, &error));
    struct tui_options options = {&params, read_no_nics, .signals = -1};
    struct view view = {0};
    view_start(&view, feed, &options);
    feed->replay->is_paused = true;
    for (int stop = STOPS; stop > 0; stop--) {
        replay_seek(feed->replay, &view.snapshot, replay_length(feed->replay) * stop / STOPS);
        draw_screens(&view);
    }
    view_clear(&view);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("recording", 0);
    PROMISE(write(file, data, size) == (ssize_t)size);
    struct error error = {.located = false};
    struct feed *feed = feed_replay(phrase("/proc/self/fd/%d", file).text, &error);
    PROMISE(feed || error.located);
    if (feed)
        replay(feed);
    close(file);
    return 0;
}
