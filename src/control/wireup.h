/* wireup.h - what the control tree needs from the launcher: a task puts two keys at most
 * and gets two, whatever the size of the job. */
#ifndef FABDIAG_CONTROL_WIREUP_H
#define FABDIAG_CONTROL_WIREUP_H

#include "fabdiag/control/acceptor.h"
#include "fabdiag/launch/startup_wait.h"

struct wireup {
    char token[BOOTSTRAP_VALUE_BYTES];
    struct acceptor *acceptor; /* for a task with children; it borrows the token */
    struct channel *parent;    /* for any but task 0, which has been sent the token */
    char parent_host[BOOTSTRAP_VALUE_BYTES];
};

struct wireup_request {
    struct bootstrap *bootstrap;
    const struct job_options *options;
    int signals;
    uint32_t parent;
    bool has_children;
};

/* The caller closes the acceptor and the channel, even after a failure. */
bool wireup_make(struct wireup *self, const struct wireup_request *request, struct error *error);

#endif
