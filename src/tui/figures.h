/* figures.h - numbers in the few columns that a table has for them. */
#ifndef FABDIAG_TUI_FIGURES_H
#define FABDIAG_TUI_FIGURES_H

#include "fabdiag/util/json.h"
#include "fabdiag/util/text.h"

struct phrase figure_count(double count);      /* "999", "12.3k", "1.20G": five columns at most */
struct phrase figure_of(const json_t *count);  /* the same, or "-" for what is unknown */
struct phrase figure_age(double milliseconds); /* "20ms", "3.2s", "12m": five too */
struct phrase figure_clock(double seconds);    /* "0:07", "1:02:03" */

#endif
