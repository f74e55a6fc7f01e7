/* site_command.h - running a shell command that a site has put in a parameter. */
#ifndef FABDIAG_PARAMS_SITE_COMMAND_H
#define FABDIAG_PARAMS_SITE_COMMAND_H

#include "fabdiag/params/params.h"

#include <sys/types.h>

struct site_command {
    pid_t process; /* that is running, or 0 */
    int64_t deadline_ns;
    struct phrase label; /* the parameter and the arguments, but never the command's text */
    bool has_failed;
    struct error failure;
};

/* `arguments` ends with NULL. They follow the command, and are never shell text. */
void site_command_start(struct site_command *self, const struct params *params, enum param param,
                        const char *const *arguments);
/* Never blocks. */
bool site_command_is_running(struct site_command *self);
void site_command_await(struct site_command *self);

#endif
