/* results.h - a run as a whole, and the document that `run` or `triage` writes of it. */
#ifndef FABDIAG_RESULTS_RESULTS_H
#define FABDIAG_RESULTS_RESULTS_H

#include "fabdiag/results/result.h"

struct verdict_counts {
    int64_t of[VERDICT_FATAL + 1]; /* by enum verdict */
};

/* It borrows from the JSON; fabdiag-results(5) describes the fields. */
struct results {
    json_t *json; /* what it was decoded from, or NULL */
    /* What EVENT_RUN_STARTED has. */
    const char *format, *fabdiag, *libfabric, *library, *started, *bootstrap, *command;
    int64_t tasks;
    int64_t seed, total;                                 /* or -1 */
    json_t *hosts, *providers, *differences;             /* lists */
    json_t *parameters, *libfabric_parameters, *defines; /* maps to texts */

    json_t *cases; /* a list: see RESULT_EACH */

    /* What EVENT_RUN_ENDED has. */
    struct verdict_counts summary;
    struct optional_real seconds;
    json_t *defects;     /* a list: see defect_tally_decode */
    const char *stopped; /* why it was cut short, or "" */
};

/* A known defect, and the ids of the cases that it lists. */
struct defect_tally {
    const char *id, *summary, *evidence;
    struct optional_flag flaky;
    json_t *providers, *failed, *passed;
};

struct results results_decode(const json_t *json);
/* A new object, which has the summary only if it has the seconds. */
json_t *results_encode(const struct results *results);
struct defect_tally defect_tally_decode(const json_t *json);
json_t *defect_tally_encode(const struct defect_tally *tally);

bool results_are_triage(const json_t *document);
/* The document itself, or a triage's smoke set, which is NULL if it did not run. Borrowed. */
json_t *results_of_cases(const json_t *document);
/* How many of the selected cases have no result, after a signal, a lost task or --fail-fast. */
int64_t results_count_unreached(const json_t *results);

#endif
