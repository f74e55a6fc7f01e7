/* suspects.h - the nodes and links that `links` and `triage` blame. */
#ifndef FABDIAG_RESULTS_SUSPECTS_H
#define FABDIAG_RESULTS_SUSPECTS_H

#include "fabdiag/util/json.h"
#include "fabdiag/util/memory.h"

/* From the least grave to the gravest. */
enum link_fault {
    FAULT_UNMEASURED,
    FAULT_NONE,
    FAULT_SLOW,
    FAULT_FAILING, /* in any other way */
    FAULT_UNREACHABLE,
    FAULT_CORRUPT,
    /* These are a node's, and never a pair's. */
    FAULT_ABSENT, /* it does not offer the NIC */
    FAULT_LOST,   /* its task has gone */
    FAULT_COUNT,
};

extern const char *const link_fault_names[FAULT_COUNT];

enum suspect_stage {
    FOUND_BY_DOCTOR,
    FOUND_BY_LINKS,
    FOUND_BY_SMOKE,
    FOUND_BY_JOB,
};

struct suspect {
    enum suspect_stage stage;
    json_t *hosts; /* owned: one for a node, two for a link, none for a whole fabric */
    char *reason;  /* owned */
    /* Only from links. */
    enum link_fault kind;
    const char *nic;
};

struct suspect_list {
    ARRAY(struct suspect) all;
};

json_t *suspects_encode(const struct suspect_list *suspects, bool with_stage);
void suspects_clear(struct suspect_list *suspects);

#endif
