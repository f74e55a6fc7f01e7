/* outputs.h - an output replaces the file that it names, unless the command reads that file. */
#ifndef FABDIAG_CLI_OUTPUTS_H
#define FABDIAG_CLI_OUTPUTS_H

#include "cli.h"

/* Against each other, and the inputs that the command line and the environment name. */
bool outputs_check(const struct arguments *arguments, struct error *error);
/* Whether the command always joins a job, in which task 0 alone writes and checks the outputs. */
bool outputs_are_checked_by_job(const struct cli_command *command);
/* Against an input that is found later. */
bool outputs_spare(const struct arguments *arguments, const char *input, struct error *error);
/* Against every file that PATH has of that name. */
bool outputs_spare_program(const struct arguments *arguments, const char *name,
                           struct error *error);

/* options.c */

/* As in "json". */
const char *option_name(enum option_id option);

#endif
