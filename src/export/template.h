/* template.h - the fixed part of a program, which data/reproducer/heading.h describes. */
#ifndef FABDIAG_EXPORT_TEMPLATE_H
#define FABDIAG_EXPORT_TEMPLATE_H

#include "fabdiag/util/error.h"
#include "fabdiag/util/json.h"

/* Joins the files into one text, which the caller frees; NULL if one is missing. `parts` maps the
 * names of some to texts that stand in for them, and `features` has a key for each USES_ macro
 * that is true. */
char *template_expand(const json_t *parts, const json_t *features, struct error *error);

/* The same C without the functions and function-like macros that nothing uses. The caller frees
 * it. */
char *template_prune(const char *source);

#endif
