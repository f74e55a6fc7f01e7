/* selection.h - from the names on a command line to a list of checked cases. */
#ifndef FABDIAG_SCENARIO_SELECTION_H
#define FABDIAG_SCENARIO_SELECTION_H

#include "fabdiag/scenario/names.h"

struct selection_request {
    const char *const *targets; /* files, folders or library names; none means the library */
    size_t target_count;
    json_t *tags;                  /* array; any of them selects. May be NULL, like the next two. */
    json_t *case_ids;              /* array */
    json_t *overrides;             /* as scenario_file_parse takes them */
    bool whole_library;            /* with no targets, include perf/ and what is tagged slow */
    void (*say)(const char *text); /* hears of progress, if checking takes long; may be NULL */
    void (*after_case)(void *context); /* may be NULL */
    void *context;
};

struct selected_case {
    struct scenario_case point;
    const char *target; /* the argument that finds its file again */
    bool runs_alone;
    bool cuts_links;
    bool uses_gpu;
    bool is_sweep; /* it measures over a matrix of `size`, so its report marks the threshold */
    bool uses_threshold;
    double most_bytes;
    struct position most_bytes_position;
};

struct selection {
    ARRAY(struct scenario_file *) files;
    ARRAY(struct selected_case) cases;
    ARRAY(struct error) errors; /* at most one a file */
    struct names unfamiliar;    /* for the caller to judge, with libfabric's help */
    size_t scenario_count;
};

/* False if there are errors. Call selection_clear either way. */
bool selection_load(const struct selection_request *request, struct selection *selection);
void selection_clear(struct selection *selection);
/* Checks one case that is of no selection, and takes it over if it is good. */
bool selection_take_case(struct scenario_case *point, const char *target,
                         struct selected_case *selected, struct error *error);

#endif
