/* sockets.h - TCP connections between tasks, and from a viewer to a run. */
#ifndef FABDIAG_UTIL_SOCKETS_H
#define FABDIAG_UTIL_SOCKETS_H

#include "fabdiag/util/text.h"

/* Listens on a free port, of one interface or with "" of all. Returns the socket or -1, and
 * in `address` what socket_connect needs. */
int socket_listen(const char *interface, struct phrase *address, struct error *error);
/* After a failure, `error` has only the cause, and errno is ECONNREFUSED if nothing listens there.
 */
int socket_connect(const char *address, int64_t timeout_ns, struct error *error);
/* Never blocks; -1 if nobody is there. */
int socket_accept(int listener);

struct phrase host_name(void);

#endif
