/* shortage.h - telling a node's lack of resources from a provider's fault. */
#ifndef FABDIAG_WORKER_SHORTAGE_H
#define FABDIAG_WORKER_SHORTAGE_H

#include "report.h"

/* Turns a call's error into a broken node, if the node can be shown to lack what the call needs. */
void shortage_explain(const struct rank *rank, struct trouble *trouble);

#endif
