/* forking.h - a rank forks, as programs do that call system() or start helpers. */
#ifndef FABDIAG_WORKER_FORKING_H
#define FABDIAG_WORKER_FORKING_H

#include "report.h"

/* Answers with the child's fate in `text`, and a non-zero status unless it did its part. */
void forking_run(struct rank *rank, const struct command *command);

#endif
