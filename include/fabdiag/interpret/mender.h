/* mender.h - the task that stands by while a link is cut, to mend it should task 0 be lost. */
#ifndef FABDIAG_INTERPRET_MENDER_H
#define FABDIAG_INTERPRET_MENDER_H

#include "fabdiag/control/tree.h"
#include "fabdiag/interpret/link_command.h"

enum cut_state {
    CUT_IS_BEGUN, /* the command may still be running */
    CUT_IS_MADE,
    CUT_IS_OVER,
};

struct mender {
    json_t *cuts; /* by their hosts */
};

void mender_tell(struct tree *tree, uint32_t task, struct cut cut, enum cut_state state);
void mender_take(struct mender *self, const struct frame *frame);
/* As the task leaves the job. It blocks while it mends. */
void mender_finish(struct mender *self, const struct tree *tree, const struct params *params);

#endif
