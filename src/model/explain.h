/* explain.h - tracing wrong bytes to their source. */
#ifndef FABDIAG_MODEL_EXPLAIN_H
#define FABDIAG_MODEL_EXPLAIN_H

#include "fabdiag/model/model.h"

/* Fails as corrupt: "`subject`: byte N ...". `expected` is what should have been there, from that
 * offset on. `remapped` says that pages were replaced under memory that took part. */
bool explain_fail_bytes(struct model *model, struct blame blame, const char *subject,
                        const struct contents *contents, uint64_t offset, struct run expected,
                        bool remapped);

#endif
