/* notes.h - what a case collects on its way, for its variables and its result. */
#ifndef FABDIAG_INTERPRET_NOTES_H
#define FABDIAG_INTERPRET_NOTES_H

#include "fabdiag/util/json.h"

struct notes {
    json_t *facts;     /* the built-in variables, and what else the ranks have told of themselves */
    json_t *measures;  /* id to its step's numbers */
    json_t *observed;  /* key to the set of what happened */
    json_t *must_vary; /* keys of `observed` that prove nothing with only one outcome */
    json_t *last_states; /* of the ranks, as their agents saw them */
    json_t *by_hand;     /* what a person has done to the case, or NULL */
    json_t *fault;       /* the agent's account of the crash or hang that is the finding, or NULL */
    bool was_refused;    /* its skip is the provider's doing */
    bool is_unlucky;     /* its skip is a matter of timing */
};

struct notes notes_create(void);
void notes_clear(struct notes *notes);
void notes_observe(struct notes *notes, const char *key, const char *what);
/* Takes over `numbers`, and does nothing without an id. */
void notes_keep_measures(struct notes *notes, const char *id, json_t *numbers);

#endif
