/* explore.h - what `fabdiag explore` has found; fabdiag-explore(1) describes the fields. */
#ifndef FABDIAG_RESULTS_EXPLORE_H
#define FABDIAG_RESULTS_EXPLORE_H

#include "fabdiag/results/verdict.h"
#include "fabdiag/util/json.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

enum entry_class {
    ENTRY_FINDING,
    ENTRY_UNSUPPORTED, /* a skip */
    ENTRY_SLOW,        /* it missed only the short deadline */
};

struct explore_entry {
    enum entry_class class;
    char *message;
    json_t *traits; /* a list of texts */
    uint64_t seen;

    /* Of a finding. */
    enum failure_kind kind;
    uint64_t number;
    size_t steps, drawn_steps;
    unsigned runs, failures;
    bool is_fully_shrunk;
    bool is_confirmed;  /* with the full deadlines */
    bool is_reportable; /* `fabdiag report` can write it as C */
    char *scenario;
    char *file; /* NULL if it could not be written */
};

struct explore_summary {
    uint64_t drawn, passed_over, passed, failed, skipped;
    uint64_t late_once; /* of the failed: they missed a short deadline, and never again */
};

/* It owns all that it points to. */
struct explore_report {
    json_t *started; /* the run's first event; NULL if there was none */
    struct phrase provider, libfabric;
    uint64_t seed;
    json_t *focus, *avoided;       /* lists of texts */
    uint64_t rendezvous_threshold; /* 0 if there is none */
    int64_t search_ns, shrink_ns;
    struct explore_summary summary;
    ARRAY(struct explore_entry) entries;
    bool is_exhausted;
    char *stopped; /* or NULL */
    char *report_command;
};

size_t explore_report_count_findings(const struct explore_report *report);
json_t *explore_report_encode(const struct explore_report *report);
void explore_report_clear(struct explore_report *report);

#endif
