/* words.h - comparisons with a word that come out the same in every case, and so are mistakes. */
#ifndef FABDIAG_SCENARIO_WORDS_H
#define FABDIAG_SCENARIO_WORDS_H

#include "fabdiag/scenario/scenario.h"

/* Looks at every expression, also those that no case evaluates. */
bool words_check(const struct scenario *scenario, struct error *error);

#endif
