/* names.h - the providers and environment variables that a scenario names.
 * libfabric ignores a misspelt variable, and a misspelt provider would skip every case. */
#ifndef FABDIAG_SCENARIO_NAMES_H
#define FABDIAG_SCENARIO_NAMES_H

#include "fabdiag/scenario/scenario.h"

struct name {
    bool is_provider; /* one layer; or else a variable */
    char text[64];
    struct position position;
};

struct names {
    ARRAY(struct name) all;
};

/* Adds those that no release of libfabric has. False for what cannot be a provider's name. */
bool names_collect(const struct scenario *scenario, struct names *unfamiliar, struct error *error);

/* The likely word for a misspelt name, which is one that is unknown and close to a known one; else
 * NULL. The catalogue is the loaded libfabric's, and may be NULL. */
const char *name_meant(const struct name *name, const json_t *catalogue);

#endif
