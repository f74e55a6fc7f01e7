/* symptom.h - what it means for two cases to fail in the same way. */
#ifndef FABDIAG_EXPLORE_SYMPTOM_H
#define FABDIAG_EXPLORE_SYMPTOM_H

#include "fabdiag/results/result.h"
#include "fabdiag/util/text.h"

/* The kind of a failure and its message, less all that names an operation or a value. A skip has a
 * symptom too. It is empty for a pass, and for a case that a viewer has disturbed. */
struct phrase symptom_of(const struct result *result);

#endif
