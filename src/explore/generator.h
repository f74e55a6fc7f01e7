/* generator.h - draws random legal plans. */
#ifndef FABDIAG_EXPLORE_GENERATOR_H
#define FABDIAG_EXPLORE_GENERATOR_H

#include "fabdiag/explore/explore.h"
#include "script.h"

struct generator {
    uint64_t seed;
    unsigned focus; /* a bit for each enum subject */
    const struct limits *limits;
    const struct triggers *avoided;
};

/* The plan depends on nothing but the generator and its number. False if every attempt ran into
 * what is to be avoided. */
bool generator_draw(const struct generator *generator, uint64_t number, struct plan *plan,
                    struct script *script);

#endif
