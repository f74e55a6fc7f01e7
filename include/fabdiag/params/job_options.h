/* job_options.h - what the command line has settled for one task of a job. */
#ifndef FABDIAG_PARAMS_JOB_OPTIONS_H
#define FABDIAG_PARAMS_JOB_OPTIONS_H

#include "fabdiag/params/params.h"
#include "fabdiag/util/json.h"
#include "fabdiag/util/text.h"

/* Borrowed for the life of the job. */
struct job_options {
    const struct params *params;
    void (*warn)(const char *text); /* tells the person, at once */
    const char *libfabric;          /* the path of the libfabric.so.1 to load, or NULL */
    bool echoes_logs;               /* what workers print goes to standard error too */
    bool stays_local;               /* ignore any launcher */
    bool wants_catalogue;           /* the inventory describes variables, and lists no endpoints */
    bool has_own_viewer; /* at the other end of this socket; a run then lasts until it leaves */
    int viewer_socket;
    /* This node's part of the answer to INQUIRY_FACTS. The inventory is NULL if libfabric did not
     * load. */
    json_t *(*describe_node)(const struct params *params, const json_t *inventory);
};

#endif
