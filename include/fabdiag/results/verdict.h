/* verdict.h - how a case ended, and in which part of it. */
#ifndef FABDIAG_RESULTS_VERDICT_H
#define FABDIAG_RESULTS_VERDICT_H

#include "fabdiag/protocol/status.h"

enum verdict {
    VERDICT_NONE, /* yet */
    VERDICT_PASS,
    VERDICT_FAIL,
    VERDICT_SKIP,
    VERDICT_KNOWN,
    /* These two stop the run, so no result has them. */
    VERDICT_INVALID, /* the scenario is at fault */
    VERDICT_FATAL,   /* the node is */
};

enum stage {
    STAGE_SET_UP,
    STAGE_STEPS,
    STAGE_CLOSING,
    STAGE_NONE, /* in a result that is no failure */
};

#define FAILURE_NONE FAILURE_KIND_COUNT

/* By the enum, then NULL. */
extern const char *const verdict_names[];
extern const char *const stage_names[];

/* One of the four that a result can have, or else VERDICT_NONE. */
enum verdict verdict_parse(const char *name);

#endif
