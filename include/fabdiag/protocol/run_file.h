/* run_file.h - how `top` finds a run in progress, from any node that shares the folder.
 * The file has the address to connect to and the token to show, so only its owner may read it. */
#ifndef FABDIAG_PROTOCOL_RUN_FILE_H
#define FABDIAG_PROTOCOL_RUN_FILE_H

#include "fabdiag/params/params.h"
#include "fabdiag/util/text.h"

#define RUN_FILE_FORMAT "fabdiag-run/1"
#define RUN_FILE_SUFFIX ".run"

/* The parameter view.folder, or its default. NULL if there is no home. The caller frees it. */
char *run_file_folder(const struct params *params);

/* Adds the format, host, process and build to `description`, and writes it. Returns the path, which
 * the caller unlinks and frees; or NULL. */
char *run_file_publish(const struct params *params, json_t *description, struct error *error);

/* The description, with "path" added; or NULL. */
json_t *run_file_read(const char *path, struct error *error);
/* An array of all in the folder, oldest first. Those of dead processes on this node are removed. */
json_t *run_file_list(const struct params *params);

/* "HOST-PID" */
struct phrase run_file_id(const json_t *description);
/* Its line in a list of runs, or for NULL the line of titles. */
struct phrase run_file_line(const json_t *description);

#endif
