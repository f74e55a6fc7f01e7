/* expectations.h - whether operations ended as the scenario said, or as they must. */
#ifndef FABDIAG_MODEL_EXPECTATIONS_H
#define FABDIAG_MODEL_EXPECTATIONS_H

#include "fabdiag/model/model.h"

/* Fails: a timeout if the operation is pending, else a wrong result. */
bool expect_fail_status(struct model *model, const struct record *record,
                        const struct position *position, const char *expected);
bool expect_status(struct model *model, const struct record *record,
                   const struct expectation *expectation, const struct position *position);

/* Whether one that no step has waited for is owed an end, once the steps are over. */
bool expect_must_complete(const struct model *model, const struct record *record);
/* Holds such a one to success, or if it was cancelled to what may come of that. */
bool expect_leftover(struct model *model, const struct record *record);

#endif
