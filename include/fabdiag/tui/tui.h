/* tui.h - the live view, on a terminal or as plain text. */
#ifndef FABDIAG_TUI_TUI_H
#define FABDIAG_TUI_TUI_H

#include "fabdiag/params/params.h"
#include "fabdiag/tui/feed.h"

struct tui_options {
    const struct params *params;
    /* The NICs to show, compared with the reading `before`, as in host/nics.h. */
    json_t *(*read_nics)(const struct tui_options *options, const json_t *before, double seconds);
    struct nic_pool *pool; /* for that function; NULL if they are only this node's */
    int signals;           /* from signals_take_over */
    bool is_own;           /* the run is this command's, so the view opens with its first event */
    bool looks_for_runs;   /* when it has no feed */
    const char *message;   /* to show at first, or NULL */
    int64_t delay_ns;      /* between printed samples */
    int64_t iterations;    /* of them; 0 for no limit */
};

/* Whether standard input and output are a terminal that this build can draw on. */
bool tui_check_terminal(struct error *error);

/* Both take over the feed; without one they show this node's NICs. */

/* Returns the signal that has closed the view, or 0. The terminal is as before by then. */
int tui_show(struct feed *feed, const struct tui_options *options);
/* The same, for samples on standard output. -1 if the feed has broken off. */
int tui_print(struct feed *feed, const struct tui_options *options, struct error *error);

#endif
