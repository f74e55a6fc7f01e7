/* sockets.h - the TCP connections of the control tree. */
#ifndef FABDIAG_JOB_SOCKETS_H
#define FABDIAG_JOB_SOCKETS_H

#include "fabdiag/util/text.h"

/* Listens on a free port, of one interface or with "" of all. Returns the socket or -1, and
 * in `address` what socket_connect needs. */
int socket_listen(const char *interface, struct phrase *address, struct error *error);
int socket_connect(const char *address, int64_t timeout_ns, struct error *error);
/* Never blocks; -1 if nobody is there. */
int socket_accept(int listener);

struct phrase host_name(void);

#endif
