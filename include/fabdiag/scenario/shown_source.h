/* shown_source.h - a scenario file's text, as recordings and bug reports have it. */
#ifndef FABDIAG_SCENARIO_SHOWN_SOURCE_H
#define FABDIAG_SCENARIO_SHOWN_SOURCE_H

#include "fabdiag/scenario/scenario.h"

/* In UTF-8, with a placeholder for each secret that `env` spells out. The caller frees it. */
char *scenario_shown_source(const struct scenario_file *file);

#endif
