#include "view.h"

#include "fabdiag/protocol/run_file.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/quantity.h"

#include <locale.h>
#include <string.h>

#define QUIET_NS (3 * SECOND)

void view_start(struct view *view, struct feed *feed, const struct tui_options *options)
{
    setlocale(LC_CTYPE, "");
    *view = (struct view){options, .feed = feed};
    view_open(view, feed ? SCREEN_RANKS : SCREEN_NICS);
}

void view_clear(struct view *view)
{
    feed_close(view->feed);
    snapshot_clear(&view->snapshot);
    free(view->ranks.items);
    free(view->cases.items);
    json_decref(view->nics);
    json_decref(view->runs);
}

void view_open(struct view *view, enum screen screen)
{
    view->screen = screen;
    if (screen < TAB_COUNT)
        view->tab = screen;
    else
        view->panes[screen].scroll = 0;
}

void view_say(struct view *view, const char *text)
{
    view->message = phrase("%s", text);
    view->message_ns = clock_now_ns();
}

static void look_around(struct view *view)
{
    const struct tui_options *options = view->options;
    int64_t age_ns = clock_now_ns() - view->looked_ns;
    bool wants_nics = view->screen == SCREEN_NICS;
    bool wants_runs = view->screen == SCREEN_RUNS || (!view->feed && options->looks_for_runs);
    if ((!wants_nics && !wants_runs) ||
        (age_ns < SMALLER(options->delay_ns, SECOND) && (view->nics || !wants_nics) &&
         (view->runs || !wants_runs)))
        return;
    json_t *nics = options->read_nics(options, view->nics, (double)age_ns / SECOND);
    json_decref(view->nics);
    json_decref(view->runs);
    view->nics = nics;
    view->runs = wants_runs ? run_file_list(options->params) : NULL;
    view->looked_ns = clock_now_ns();
}

void view_refresh(struct view *view)
{
    struct replay *replay = view->feed ? view->feed->replay : NULL;
    struct rank_key focus = view->selected_rank;
    feed_pump(view->feed, &view->snapshot);
    if (view->snapshot.note_count > view->notes_seen)
        view_say(view, json_get_text(view->snapshot.note, "text"));
    view->notes_seen = view->snapshot.note_count;
    if (replay && replay->damaged_seconds > 0) {
        view_say(
            view,
            phrase("the sample at %s is damaged", figure_clock(replay->damaged_seconds).text).text);
        replay->damaged_seconds = 0;
    }
    if (view->snapshot.links && !view->has_opened_links)
        view_open(view, SCREEN_HEAT_MAP);
    view->has_opened_links |= view->snapshot.links != NULL;
    look_around(view);
    ranks_arrange(view);
    cases_arrange(view);
    if (view->screen == SCREEN_RANK && rank_key_compare(focus, view->selected_rank))
        feed_send(view->feed, (struct intervention){INTERVENTION_FOCUS, view->selected_rank});
}

bool view_is_silent(const struct view *view)
{
    struct quantity interval = {0};
    struct error none;
    quantity_parse(json_get_text(results_decode(view->snapshot.run).parameters, "view.interval"),
                   &interval, &none);
    return feed_is_live(view->feed) && !view->snapshot.ending &&
           clock_now_ns() - view->feed->heard_ns > QUIET_NS + interval.integer;
}

bool view_is_of_program(const struct view *view)
{
    return json_get_flag(view->snapshot.run, "watched");
}

const json_t *view_selected_row(const struct view *view)
{
    return view->ranks.count ? view->ranks.items[view->panes[SCREEN_RANKS].cursor].row : NULL;
}

int64_t view_current_case(const struct view *view)
{
    const struct snapshot *snapshot = &view->snapshot;
    const struct snapshot_case *selected =
        view->ranks.count ? snapshot_case(snapshot, view->selected_rank.case_number) : NULL;
    if (selected && (selected->stage == CASE_RUNNING || !snapshot->running.count))
        return view->selected_rank.case_number;
    return snapshot->running.count ? snapshot->running.items[0] : snapshot->last_started;
}

bool view_filter_admits(const struct pane *pane, const char *text)
{
    return strcasestr(text, pane->filter) != NULL;
}
