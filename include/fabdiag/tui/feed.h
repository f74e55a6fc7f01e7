/* feed.h - where a view's events come from: a run in progress, or a recording. */
#ifndef FABDIAG_TUI_FEED_H
#define FABDIAG_TUI_FEED_H

#include "fabdiag/util/error.h"
#include "fabdiag/util/json.h"

struct feed;

/* Connects to the run that a run file describes. The file of one that is gone is removed, and errno
 * is then ECONNREFUSED. */
struct feed *feed_attach(const json_t *run, struct error *error);
/* Takes over the socket at whose other end a run has its own viewer. */
struct feed *feed_adopt(int socket);
struct feed *feed_replay(const char *path, struct error *error);
void feed_close(struct feed *feed); /* accepts NULL */

#endif
