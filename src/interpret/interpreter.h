/* interpreter.h - runs a list of steps: evaluates each when its turn comes, and has its performer
 * carry it out. */
#ifndef FABDIAG_INTERPRET_INTERPRETER_H
#define FABDIAG_INTERPRET_INTERPRETER_H

#include "branch.h"

bool interpret(struct branch *branch, const struct step_list *steps);

#endif
