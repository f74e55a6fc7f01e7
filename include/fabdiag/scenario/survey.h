/* survey.h - a dry run of one case, before any rank starts.
 * It finds the mistakes that do not depend on the provider or on timing: wrong ids and ranks, and
 * steps that break libfabric's rules for applications. It also notes what the case will need. */
#ifndef FABDIAG_SCENARIO_SURVEY_H
#define FABDIAG_SCENARIO_SURVEY_H

#include "fabdiag/scenario/setup.h"

struct rank_pair {
    uint32_t low;
    uint32_t high;
};

struct survey {
    uint32_t capabilities;
    uint32_t ranks_named; /* one more than the highest */
    bool uses_threshold;
    bool uses_break; /* some remap goes through brk */
    bool measures;   /* so the case must have the machine to itself */
    bool cuts_links;
    bool all_pairs; /* who talks to whom is not known in advance */
    ARRAY(struct rank_pair) pairs;
    double most_bytes; /* that one step allocates */
    struct position most_bytes_position;
};

/* `ranks` may be RANKS_ALL, where the number is not known yet. Call survey_clear in any case. */
bool survey_case(const struct scenario_case *point, const struct setup *setup, uint32_t ranks,
                 struct survey *survey, struct error *error);
void survey_clear(struct survey *survey);

/* Evaluates the set-up and surveys it, as far as can be done without a provider. */
bool survey_check(const struct scenario_case *point, struct survey *survey, struct error *error);

#endif
