#include "fabdiag/results/triage.h"

#include "fabdiag/version.h"

json_t *triage_encode(const struct triage *triage, const struct conclusion *conclusion)
{
    static const char *const verdicts[] = {"setting",  "nodes",      "fabric",
                                           "provider", "unfinished", "healthy"};
    return json_pack("{sssssososssososo?sO?sO?}", "format", "fabdiag-triage/1", "fabdiag",
                     FABDIAG_VERSION, "suspects", suspects_encode(&conclusion->suspects, true),
                     "exclude", json_text(conclusion->exclude), "verdict",
                     verdicts[conclusion->verdict], "conclusion", json_text(conclusion->text),
                     "advice", json_text(conclusion->advice), "doctor",
                     triage->doctor ? doctor_report_encode(triage->doctor) : NULL, "links",
                     triage->links ? triage->links->json : NULL, "smoke", triage->smoke);
}

void conclusion_clear(struct conclusion *conclusion)
{
    free(conclusion->text);
    free(conclusion->advice);
    suspects_clear(&conclusion->suspects);
    json_decref(conclusion->excluded);
    free(conclusion->exclude);
}
