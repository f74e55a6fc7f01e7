/* intervention.h - what a viewer may ask of a run. */
#ifndef FABDIAG_PROTOCOL_INTERVENTION_H
#define FABDIAG_PROTOCOL_INTERVENTION_H

#include "fabdiag/protocol/sample.h"

enum intervention_kind {
    INTERVENTION_FOCUS, /* changes nothing, but the rank's details are in every sample */
    INTERVENTION_HOLD,
    INTERVENTION_RELEASE,
    INTERVENTION_STEP, /* from here on, they are about a case */
    INTERVENTION_SKIP,
    INTERVENTION_RERUN,
    INTERVENTION_PAUSE, /* from here on, about a rank */
    INTERVENTION_RESUME,
    INTERVENTION_FREEZE,
    INTERVENTION_THAW,
    INTERVENTION_KILL,
    INTERVENTION_RESTART,
    /* Not from a viewer: the last that steered has left, so nothing may wait for one. */
    INTERVENTION_UNDO_ALL,
    INTERVENTION_KIND_COUNT,
};

struct intervention {
    enum intervention_kind kind;
    struct rank_key target;
};

#define SKIPPED_BY_HAND "skipped by hand"

json_t *intervention_to_json(struct intervention intervention);
/* Takes over the object, which may be NULL. */
bool intervention_from_json(json_t *object, struct intervention *intervention);

#endif
