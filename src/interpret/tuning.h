/* tuning.h - settings that a provider takes through its extension, each at the moment that it
 * demands. */
#ifndef FABDIAG_INTERPRET_TUNING_H
#define FABDIAG_INTERPRET_TUNING_H

#include "branch.h"

/* The values of the scenario's `tune` that a domain gets as it opens. */
struct domain_settings tuning_for_opening(const struct case_run *run);
/* Sets the others, at the end of set-up. */
bool tuning_finish(struct branch *branch);

/* False unless all that the setting turns into can change on a domain that is in use. */
bool tuning_pack_live(const struct case_run *run, const char *name, uint64_t number,
                      struct domain_settings *settings);

#endif
