/* rail.h - from the readings of a rail to its suspects, with no I/O.
 * Each rail is judged by itself, since a node's NICs need not be alike. */
#ifndef FABDIAG_LINKS_RAIL_H
#define FABDIAG_LINKS_RAIL_H

#include "fabdiag/results/links.h"

/* rails.c */

/* `offers` has for each end its domains, as in a profile, from which the rails borrow. */
void rails_match(struct rail_list *rails, const json_t *ends, const json_t *offers,
                 const json_t *wanted);

/* schedule.c */

/* How many rounds of disjoint pairs make all pairs of so many members. */
uint32_t schedule_length(uint32_t members);
/* Whom a member meets in a round; itself, if it sits that one out. */
uint32_t schedule_partner(uint32_t members, uint32_t round, uint32_t member);

/* norms.c */

/* Sets the norms, and marks the outliers as doubted. */
void rail_find_outliers(struct rail *rail, struct link_limits given);
enum link_fault norms_judge(const struct link_norms *norms, const struct link_reading *reading);
/* Whether its bandwidth is outside the population altogether. */
bool norms_is_far(const struct link_norms *norms, const struct link_reading *reading);
/* Whether, in a measure in which it is beyond the limit, it is also clearly worse than the other.
 */
bool norms_is_slow_beside(const struct link_norms *norms, const struct link_reading *reading,
                          const struct link_reading *other);
/* Sorts the values; 0 if there are none. */
double median_of(double *values, size_t count);

/* retest.c */

struct tester {
    /* Measures the pair with nothing else running. False if the run has been stopped. */
    bool (*measure)(void *context, const struct rail *rail, const struct link_pair *pair,
                    struct link_reading *reading);
    void *context;
    int64_t most_pairs;
    bool has_given_limits;
};

/* Settles the doubted pairs, as far as it may. */
void rail_retest(struct rail *rail, struct tester tester);

/* blame.c */

void rail_blame(const struct rail *rail, struct suspect_list *suspects);
bool rail_has_good_pair(const struct rail *rail);
/* The fewest hosts, or nearly, without which no suspect is left. */
json_t *suspects_cover(const struct suspect_list *suspects, const json_t *ends);

/* encoding.c */

json_t *pair_encode(const struct rail *rail, const struct link_pair *pair);
json_t *links_report_encode(const struct links_report *report);

#endif
