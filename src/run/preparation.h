/* preparation.h - what has to be settled before a case can start on a provider: whether it applies,
 * its environment after tuning, the facts that it needs probed, and its groups. */
#ifndef FABDIAG_RUN_PREPARATION_H
#define FABDIAG_RUN_PREPARATION_H

#include "probes.h"

/* The tune key's threshold for providers that need to be told to have one. */
#define TUNED_THRESHOLD "65537"

enum readiness {
    CASE_IS_READY,
    CASE_AWAITS_PROBE, /* ask again later */
    CASE_IS_SKIPPED,
    CASE_IS_INVALID,
};

struct preparation {
    struct dispatch_order order; /* owns what is tuned */
    json_t *groups;
    struct phrase skip_reason; /* with CASE_IS_READY: why a pass would prove nothing */
};

struct preparer {
    struct job *job;
    const struct run_request *request;
    const json_t *inventory;
    struct probes *probes;
};

/* `groups` may be NULL. Call preparation_clear whatever the result. */
enum readiness preparation_make(const struct preparer *preparer,
                                const struct selected_case *selected, json_t *provider,
                                json_t *groups, struct preparation *preparation,
                                struct error *error);
void preparation_clear(struct preparation *preparation);

#endif
