/* extension.h - the values that a provider keeps in its domain, behind fi_open_ops. Without such an
 * extension in its row, opening and confirming do nothing. */
#ifndef FABDIAG_WORKER_ENDPOINT_EXTENSION_H
#define FABDIAG_WORKER_ENDPOINT_EXTENSION_H

#include "../report.h"

/* Right after fi_domain: sets what rank->settings ask for. */
bool extension_open(struct rank *rank, struct trouble *trouble);
/* After the first fi_enable: a value may be accepted, and then dropped as the cache starts. */
bool extension_confirm(struct rank *rank, struct trouble *trouble);

/* Name to text, for all that can be read. */
json_t *extension_read(struct rank *rank);

void extension_tune(struct rank *rank, const struct command *command);
void extension_flush(struct rank *rank, const struct command *command);

#endif
