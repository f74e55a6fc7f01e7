/* reporter.h - one output format. */
#ifndef FABDIAG_REPORT_REPORTER_H
#define FABDIAG_REPORT_REPORTER_H

#include "fabdiag/report/report.h"
#include "fabdiag/results/results.h"
#include "fabdiag/util/text.h"

struct report_context {
    struct report_options options;
    const char *path;
    struct results results; /* the document so far, the present event included */
    void *state;            /* the reporter's own, zeroed at first */
};

struct reporter {
    const char *name;
    size_t state_size;
    /* A format has one of the two: it prints as events come, or is written from the results. */
    void (*print)(struct report_context *context, const struct event *event);
    report_form *form;
    /* Optional: at the very end, and says whether all has been printed. */
    bool (*finish)(struct report_context *context, struct error *error);
};

extern const struct reporter html_reporter;
extern const struct reporter json_reporter;
extern const struct reporter junit_reporter;
extern const struct reporter recording_reporter;
extern const struct reporter tap_reporter;
extern const struct reporter terminal_reporter;

/* summary.c: the closing lines, each after `prefix`. */
void summary_print(const struct results *results, const char *prefix);
/* A line for each way in which some nodes differ from the rest. */
void summary_print_differences(const struct results *results, const char *prefix);
/* " on n[2,4]", or nothing if the run had one host. */
struct phrase summary_failed_hosts(const struct results *results, const struct result *result);
/* "failed 3 of 20 runs", or "" for a case that ran once or never failed. */
struct phrase summary_failure_rate(const struct result *result);
/* "12 passed, 1 failed, 2 skipped, 1 known" */
struct phrase summary_counts(const struct verdict_counts *summary);

#endif
