/* number_list.h - lists of ranks or tasks for people: "0-3,7". */
#ifndef FABDIAG_UTIL_NUMBER_LIST_H
#define FABDIAG_UTIL_NUMBER_LIST_H

#include "fabdiag/util/text.h"

/* "rank 1" or "ranks 0-3,7", from ascending numbers. A long list ends in "and 40 more". */
struct phrase number_list_phrase(const char *noun, const int *numbers, size_t count);

#endif
