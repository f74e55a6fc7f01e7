/* cuts.h - the links that a case has had the site's command cut, all of which it must mend. */
#ifndef FABDIAG_INTERPRET_CUTS_H
#define FABDIAG_INTERPRET_CUTS_H

#include "fabdiag/interpret/mender.h"

struct cuts {
    struct tree *tree;
    uint32_t mender; /* the task */
    ARRAY(struct cut) down;
    ARRAY(struct cut) announced;
    struct site_command command;
    bool is_busy; /* with this change: */
    struct cut changing;
    bool goes_down;
    bool has_failed;
    struct error failure; /* the first */
};

/* Starts the site's command; `tree` and `mender` must be set, and none may be running. */
void cuts_change(struct cuts *cuts, const struct params *params, struct cut cut, bool goes_down);
/* Whether the command is still running. */
bool cuts_are_busy(struct cuts *cuts);
/* Takes the next step towards mending all, without blocking. True once nothing is left to do. */
bool cuts_settle(struct cuts *cuts, const struct params *params);
/* Blocks until that is so. */
void cuts_clear(struct cuts *cuts, const struct params *params);

#endif
