/* judge.h - what is always checked of a completion. */
#ifndef FABDIAG_MODEL_JUDGE_H
#define FABDIAG_MODEL_JUDGE_H

#include "fabdiag/model/model.h"

/* Whether its status is the one that the scenario expects is for expectations.h to say. */
void judge_completion(struct model *model, struct record *record,
                      const struct completion *completion, const struct contents *contents);

#endif
