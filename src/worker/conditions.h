/* conditions.h - the hardships that a scenario puts a process under before it opens a domain. */
#ifndef FABDIAG_WORKER_CONDITIONS_H
#define FABDIAG_WORKER_CONDITIONS_H

#include "report.h"

/* They last as long as the process. */
bool conditions_apply(const struct open_command *settings, struct trouble *trouble);

#endif
