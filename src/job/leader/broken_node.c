#include "broken_node.h"

/* The run stops, as no later case would fare better. But where the case has variables of its own,
 * they may be the cause, so it fails alone. */
void broken_node_report(struct trial *trial, int rank, const char *reason)
{
    if (trial->has_begun || !json_object_size(json_object_get(trial->order, "environment")))
        trial_take_fault(trial, json_pack("{sbsiso}", "fatal", true, "rank", rank, "message",
                                          json_text(reason)));
    else
        trial_fail(trial, FAILURE_WRONG_RESULT, (struct blame){.rank = rank},
                   "on rank %d, with the case's own variables, %s", rank, reason);
}
