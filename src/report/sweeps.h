/* sweeps.h - the speeds that one scenario has measured at several sizes, on one provider. */
#ifndef FABDIAG_REPORT_SWEEPS_H
#define FABDIAG_REPORT_SWEEPS_H

#include "fabdiag/results/speed.h"
#include "fabdiag/util/memory.h"

#include <stdio.h>

struct sweep_point {
    uint64_t size;
    double value;
};

/* One step's, for one value of the other variables. */
struct sweep_series {
    char *label;
    ARRAY(struct sweep_point) points; /* by size */
};

struct sweep {
    const char *scenario;
    const char *provider;
    enum speed_kind kind; /* of every series */
    uint64_t threshold;   /* of rendezvous; 0 if there is none, or several */
    bool was_starved;
    ARRAY(struct sweep_series) series;
    ARRAY(uint64_t) sizes; /* of them all, ascending */
};

struct sweeps {
    ARRAY(struct sweep) all;
};

/* They borrow from that list of results. */
struct sweeps sweeps_find(const json_t *cases);
void sweeps_free(struct sweeps *sweeps);

/* On standard output, with each line after `prefix`. */
void sweeps_print_tables(const json_t *cases, const char *prefix);
/* curves.c: an SVG element. */
void sweep_print_curves(FILE *stream, const struct sweep *sweep);

#endif
