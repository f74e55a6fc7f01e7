/* account.h - a case's finding and its evidence, as they go to the coordinator. */
#ifndef FABDIAG_INTERPRET_ACCOUNT_H
#define FABDIAG_INTERPRET_ACCOUNT_H

#include "case_run.h"

/* The body of a FRAME_OUTCOME. `control` is NULL unless one has run. */
json_t *account_make(const struct case_run *run, const struct case_run *control);

#endif
