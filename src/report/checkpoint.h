/* checkpoint.h - keeps a file of results up to date, for a run that is killed before its end.
 * Until then it reads as that of an interrupted run. Errors are left to the final write. */
#ifndef FABDIAG_REPORT_CHECKPOINT_H
#define FABDIAG_REPORT_CHECKPOINT_H

#include "reporter.h"

struct checkpoint {
    bool has_begun;
    bool is_over;
    struct verdict_counts summary;
    FILE *stream;    /* JSON: the file, */
    off_t end;       /* where its last case ends, */
    char *closing;   /* and what follows that */
    int64_t next_ns; /* other formats: when it may next be written */
};

/* `results` already has the event. */
void checkpoint_take(struct checkpoint *self, const struct reporter *reporter, const char *path,
                     const json_t *results, const struct event *event);
void checkpoint_clear(struct checkpoint *self);

#endif
