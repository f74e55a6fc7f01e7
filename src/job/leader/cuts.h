/* cuts.h - the links that a trial has had the site's command cut, all of which it must mend. */
#ifndef FABDIAG_JOB_LEADER_CUTS_H
#define FABDIAG_JOB_LEADER_CUTS_H

#include "fabdiag/params/params.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <sys/types.h>

struct cut {
    const char *hosts[2]; /* borrowed from the trial's order, and sorted */
};

struct cuts {
    ARRAY(struct cut) down;
    pid_t command; /* that is running, or 0 */
    int64_t deadline_ns;
    struct phrase errand; /* its arguments */
    bool has_failed;
    struct error failure;
};

/* Takes the next step towards mending all, without blocking. True once nothing is left to do. */
bool cuts_settle(struct cuts *cuts, const struct params *params);
/* Blocks until that is so. */
void cuts_clear(struct cuts *cuts, const struct params *params);

#endif
