/* acceptor.h - a listening port that serves nobody without the token.
 * A connection must open with a FRAME_JOIN that has it. Nothing here blocks. */
#ifndef FABDIAG_CONTROL_ACCEPTOR_H
#define FABDIAG_CONTROL_ACCEPTOR_H

#include "fabdiag/protocol/frame.h"
#include "fabdiag/util/text.h"

struct acceptor;

struct arrival {
    struct channel *channel; /* the caller's from now on */
    uint32_t task;           /* that it says it is */
    bool is_same_build;
};

bool acceptor_make_token(struct phrase *token, struct error *error);

/* Listens on a free port of one interface, or with "" of all. `address` gets what socket_connect
 * needs. The token is borrowed, and need not be filled in before the first acceptor_admit. */
struct acceptor *acceptor_open(const char *interface, const char *token, struct phrase *address,
                               struct error *error);
void acceptor_close(struct acceptor *acceptor); /* accepts NULL, like the next two */

void acceptor_watch(struct acceptor *acceptor, struct poller *poller);
/* The next connection that has shown the token; false if there is none now. */
bool acceptor_admit(struct acceptor *acceptor, struct arrival *arrival);

#endif
