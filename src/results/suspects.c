#include "fabdiag/results/suspects.h"

const char *const link_fault_names[FAULT_COUNT] = {"unmeasured",  "ok",      "slow",   "failing",
                                                   "unreachable", "corrupt", "absent", "lost"};

json_t *suspects_encode(const struct suspect_list *suspects, bool with_stage)
{
    static const char *const stages[] = {"doctor", "links", "smoke", "job"};
    json_t *list = json_array();
    ARRAY_EACH(suspect, suspects->all) {
        json_t *object = json_pack("{sO}", "hosts", suspect->hosts);
        if (suspect->stage == FOUND_BY_LINKS) {
            json_set_text(object, "kind", link_fault_names[suspect->kind]);
            json_set_text(object, "nic", suspect->nic);
        }
        json_set_text(object, "reason", suspect->reason);
        if (with_stage)
            json_set_text(object, "stage", stages[suspect->stage]);
        json_array_append_new(list, object);
    }
    return list;
}

void suspects_clear(struct suspect_list *suspects)
{
    ARRAY_EACH(suspect, suspects->all) {
        json_decref(suspect->hosts);
        free(suspect->reason);
    }
    free(suspects->all.items);
    *suspects = (struct suspect_list){0};
}
