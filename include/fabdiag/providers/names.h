/* names.h - the providers and variables that releases of libfabric up to 2.6 have had.
 * A scenario may be meant for another build than the one at hand, so these are never misspelt. */
#ifndef FABDIAG_PROVIDERS_NAMES_H
#define FABDIAG_PROVIDERS_NAMES_H

/* Both end with NULL. */
extern const char *const released_providers[];
extern const char *const released_variables[];

#endif
