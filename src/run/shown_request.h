/* shown_request.h - a run's command line and -D values, as they may be stored and printed. */
#ifndef FABDIAG_RUN_SHOWN_REQUEST_H
#define FABDIAG_RUN_SHOWN_REQUEST_H

#include "fabdiag/run/run.h"

/* In both, the value of a variable that supplies a secret is the word `hidden`. */
struct shown_request {
    char *command_line;
    json_t *defines;
};

struct shown_request shown_request_make(const struct run_request *request);
void shown_request_clear(struct shown_request *shown);

#endif
