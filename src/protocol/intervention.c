#include "fabdiag/protocol/intervention.h"

#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

static const char *const names[] = {
    [INTERVENTION_FOCUS] = "focus",       [INTERVENTION_HOLD] = "hold",
    [INTERVENTION_RELEASE] = "release",   [INTERVENTION_STEP] = "step",
    [INTERVENTION_SKIP] = "skip",         [INTERVENTION_RERUN] = "rerun",
    [INTERVENTION_PAUSE] = "pause",       [INTERVENTION_RESUME] = "resume",
    [INTERVENTION_FREEZE] = "freeze",     [INTERVENTION_THAW] = "thaw",
    [INTERVENTION_KILL] = "kill",         [INTERVENTION_RESTART] = "restart",
    [INTERVENTION_UNDO_ALL] = "undo-all", [INTERVENTION_KIND_COUNT] = NULL,
};

json_t *intervention_to_json(struct intervention intervention)
{
    json_t *object = rank_key_to_json(intervention.target);
    json_set_text(object, "do", names[intervention.kind]);
    return object;
}

bool intervention_from_json(json_t *object, struct intervention *intervention)
{
    int kind = text_index(names, json_get_text(object, "do"));
    *intervention =
        (struct intervention){(enum intervention_kind)LARGER(kind, 0), rank_key_from_json(object)};
    json_decref(object);
    return kind >= 0;
}
