/* report.h - the consumers of a run's events. Each format is one row in reporters.c. */
#ifndef FABDIAG_REPORT_REPORT_H
#define FABDIAG_REPORT_REPORT_H

#include "fabdiag/results/event.h"
#include "fabdiag/util/error.h"

#include <stdio.h>

#define RESULTS_FORMAT "fabdiag-results/1"

struct report_options {
    bool verbose;
};

/* A set of reporters that all get the same events. */
struct reports;

struct reports *reports_create(struct report_options options);
/* `path` is "-" for standard output. Checks now that it can be written. */
bool reports_add(struct reports *reports, const char *format, const char *path,
                 struct error *error);
struct event_sink reports_sink(struct reports *reports);
/* The results document so far, borrowed; NULL if no run has started. */
const json_t *reports_results(const struct reports *reports);
/* Gives a new set the events that led to these results. */
void reports_retell(struct reports *reports, const json_t *results);
/* Frees the set. False if one of its files could not be written. */
bool reports_finish(struct reports *reports, struct error *error);

/* The formats that can go to standard output as a run proceeds, then NULL. */
extern const char *const live_formats[];

/* A text that is made from a document. */
typedef void report_form(FILE *stream, const json_t *document);

/* Atomically, or with "-" to standard output. */
bool report_write(report_form *form, const json_t *document, const char *path, struct error *error);

/* The results of an earlier run, which the caller owns; or NULL. */
json_t *results_load(const char *path, struct error *error);
/* The same, but of a triage it is the whole report, and not only the smoke set's results. */
json_t *results_load_whole(const char *path, struct error *error);

/* Writes a JSON document to a file, atomically, or with "-" to standard output. */
bool report_write_json(const json_t *document, const char *path, struct error *error);

#endif
