/* inspection.h - asking ranks what their named buffers hold. */
#ifndef FABDIAG_INTERPRET_INSPECTION_H
#define FABDIAG_INTERPRET_INSPECTION_H

#include "branch.h"

/* In the background, for the inspections that the model has come to want. */
void inspect_due(struct case_run *run);
bool inspect_buffer(struct branch *branch, struct buffer *buffer);
bool inspect_all(struct branch *branch);

#endif
