/* status.h - how an operation ended, and how a case failed. */
#ifndef FABDIAG_PROTOCOL_STATUS_H
#define FABDIAG_PROTOCOL_STATUS_H

#include "fabdiag/util/text.h"

#include <limits.h>

/* A status is 0, a libfabric error code as the provider gave it (so it may wrongly be negative),
 * or one of these. libfabric's codes are errno's, plus its own from 256 up. */
enum {
    STATUS_OK = 0,
    STATUS_TRUNCATED = 265,
    STATUS_PENDING = INT_MAX,
    STATUS_WITHDRAWN = INT_MAX - 1, /* cancelled before libfabric accepted it */
    STATUS_ANY_ERROR = INT_MAX - 2, /* only in an expectation */
    STATUS_EXHAUSTED = INT_MAX - 3, /* an FI_ECANCELED that means: out of retransmits */
};

static inline bool status_is_error(int status)
{
    return status != STATUS_OK && status < STATUS_ANY_ERROR;
}

/* "ok", "FI_ETRUNC", "-FI_ETRUNC", "error 999" */
struct phrase status_name(int status);
/* The same for a sentence, where a name may need explaining. */
struct phrase status_text(int status);
/* Takes any letter case. */
bool status_parse(const char *name, int *status, struct error *error);

/* The outcomes that a scenario accepts. */
struct expectation {
    int count;
    int statuses[12];
};

/* FI_ECANCELED allows STATUS_EXHAUSTED too, since that is the code that the provider gave. */
bool expectation_allows(const struct expectation *expectation, int status);
/* Without that leniency, for where a real cancel is meant. */
bool expectation_allows_exactly(const struct expectation *expectation, int status);
/* Whether it allows several outcomes, so that the one that happens is worth recording. */
bool expectation_is_open(const struct expectation *expectation);
struct phrase expectation_text(const struct expectation *expectation);

enum failure_kind {
    FAILURE_WRONG_RESULT,
    FAILURE_CORRUPT,
    FAILURE_TIMEOUT,
    FAILURE_HANG,
    FAILURE_CRASH,
    FAILURE_KIND_COUNT,
};

/* By enum failure_kind, then NULL. */
extern const char *const failure_kind_names[];

#endif
