/* introduction.h - what the control tree needs from the launcher: a task puts two keys at most
 * and gets two, whatever the size of the job. */
#ifndef FABDIAG_CONTROL_INTRODUCTION_H
#define FABDIAG_CONTROL_INTRODUCTION_H

#include "fabdiag/control/gate.h"
#include "fabdiag/launch/roll_call.h"

struct introduction {
    char token[BOOTSTRAP_VALUE_BYTES];
    struct gate *gate;      /* for a task with children; it borrows the token */
    struct channel *parent; /* for any but task 0, which has been sent the token */
    char parent_host[BOOTSTRAP_VALUE_BYTES];
};

struct introduction_request {
    struct bootstrap *bootstrap;
    const struct job_options *options;
    int signals;
    uint32_t parent;
    bool has_children;
};

/* The caller closes the gate and the channel, even after a failure. */
bool introduction_make(struct introduction *self, const struct introduction_request *request,
                       struct error *error);

#endif
