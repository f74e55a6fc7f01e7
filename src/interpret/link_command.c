#include "fabdiag/interpret/link_command.h"

void link_command_start(struct site_command *self, const struct params *params, const char *state,
                        struct cut cut)
{
    site_command_start(self, params, PARAM_FAULT_LINK_COMMAND,
                       (const char *[]){state, cut.hosts[0], cut.hosts[1], NULL});
}

struct phrase link_command_advice(struct cut cut)
{
    return phrase("to mend the link by hand, run: <fault.link-command> up %s %s", cut.hosts[0],
                  cut.hosts[1]);
}
