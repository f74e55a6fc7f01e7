/* link_command.h - running the site's fault.link-command, one call at a time. */
#ifndef FABDIAG_INTERPRET_LINK_COMMAND_H
#define FABDIAG_INTERPRET_LINK_COMMAND_H

#include "fabdiag/params/params.h"
#include "fabdiag/util/text.h"

#include <sys/types.h>

struct cut {
    const char *hosts[2]; /* borrowed, and sorted */
};

struct link_command {
    pid_t process; /* that is running, or 0 */
    int64_t deadline_ns;
    struct phrase arguments;
    bool has_failed;
    struct error failure;
};

/* `state` is "down" or "up". */
void link_command_start(struct link_command *self, const struct params *params, const char *state,
                        struct cut cut);
/* Never blocks. */
bool link_command_is_running(struct link_command *self);
void link_command_await(struct link_command *self);

/* What a person has to run. The command's text may hold a password, so this has a placeholder. */
struct phrase link_command_advice(struct cut cut);

#endif
