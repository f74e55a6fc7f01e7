/* known.h - the list of provider defects that explain failures. */
#ifndef FABDIAG_SCENARIO_KNOWN_H
#define FABDIAG_SCENARIO_KNOWN_H

#include "fabdiag/results/result.h"
#include "fabdiag/util/document.h"

struct known_defect {
    const char *id;
    const char *summary;
    const char *evidence;
    bool flaky;
    unsigned kinds;          /* a bit for each enum failure_kind */
    uint64_t lowest_version; /* inclusive */
    uint64_t highest_version;
    const struct node *providers;
    const struct node *cases;
    const struct node *entry;    /* as written, with its conditions on the failure */
    const struct node *triggers; /* for `explore` to steer away from; may be NULL */
};

/* A zeroed list is empty. */
struct known_list {
    struct arena arena;
    ARRAY(struct known_defect) defects;
};

bool known_load(struct known_list *list, const char *path, struct error *error);
void known_clear(struct known_list *list);

/* Whether the entry is for this provider and libfabric version. */
bool known_applies(const struct known_defect *defect, const char *provider, const char *version);
/* Whether it also lists this case. */
bool known_covers(const struct known_defect *defect, const char *provider, const char *version,
                  const char *case_id);
/* Whether a covered case has failed in the way that the entry describes. `failure` is the
 * case's result, or the outcome of one of its groups. */
bool known_explains(const struct known_defect *defect, const struct result *failure);

#endif
