/* change.h - one difference between two runs; fabdiag-compare(1) describes the fields. */
#ifndef FABDIAG_RESULTS_CHANGE_H
#define FABDIAG_RESULTS_CHANGE_H

#include "fabdiag/results/fields.h"

enum change_kind {
    CHANGE_SETTING,
    CHANGE_THRESHOLD,
    CHANGE_OBSERVED,
    CHANGE_FASTER,
    CHANGE_SLOWER,
    CHANGE_FIXED,
    CHANGE_PASSING,
    CHANGE_SKIPPED,
    CHANGE_FAILING,
    CHANGE_FAILURE,
    CHANGE_FLAKY,
    CHANGE_MISSING,
    CHANGE_VANISHED,
    CHANGE_CHECK,
    CHANGE_SUSPECT,
    CHANGE_NONE,
};

/* By the enum, then NULL. */
extern const char *const change_kind_names[];

struct change {
    enum change_kind kind;
    struct optional_flag regression, unchecked;
    const char *id, *provider, *old, *new, *name, *message, *defect;
};

struct change change_decode(const json_t *json);
json_t *change_encode(const struct change *change);

#endif
