/* shown_source.h - a scenario file's text, as recordings and bug reports have it. */
#ifndef FABDIAG_SCENARIO_SHOWN_SOURCE_H
#define FABDIAG_SCENARIO_SHOWN_SOURCE_H

#include "fabdiag/scenario/scenario.h"

/* For each variable of the matrix, whether `env` makes a secret of it. The caller frees them. */
bool *scenario_secret_variables(const struct scenario *scenario);
/* In UTF-8, with a placeholder for each secret in `env` or the matrix. The caller frees it. */
char *scenario_shown_source(const struct scenario_file *file);

#endif
