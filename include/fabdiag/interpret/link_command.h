/* link_command.h - running the site's fault.link-command, one call at a time. */
#ifndef FABDIAG_INTERPRET_LINK_COMMAND_H
#define FABDIAG_INTERPRET_LINK_COMMAND_H

#include "fabdiag/params/site_command.h"

struct cut {
    const char *hosts[2]; /* borrowed, and sorted */
};

/* `state` is "down" or "up". */
void link_command_start(struct site_command *self, const struct params *params, const char *state,
                        struct cut cut);

/* What a person has to run. The command's text may hold a password, so this has a placeholder. */
struct phrase link_command_advice(struct cut cut);

#endif
