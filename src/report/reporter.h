/* reporter.h - one output format. */
#ifndef FABDIAG_REPORT_REPORTER_H
#define FABDIAG_REPORT_REPORTER_H

#include "fabdiag/report/report.h"
#include "fabdiag/util/text.h"

struct report_context {
    struct report_options options;
    const json_t *results; /* the document so far, the present event included */
    void *state;           /* the reporter's own, zeroed at first */
};

struct reporter {
    const char *name;
    size_t state_size;
    /* A format has one of the two: it prints as events come, or is written from the results. */
    void (*print)(struct report_context *context, const struct event *event);
    bool (*write)(const json_t *results, const char *path, struct error *error);
};

extern const struct reporter tap_reporter;
extern const struct reporter terminal_reporter;

/* summary.c: the closing lines, each after `prefix`. */
void summary_print(const json_t *results, const char *prefix);
/* "12 passed, 1 failed, 2 skipped, 1 known" */
struct phrase summary_counts(const json_t *summary);
/* A step's measures as people read them: "p50 5.1 us, p99 9 us"; "" if none is of that kind. */
struct phrase summary_measures(const json_t *measures);

#endif
