/* broken_node.h - a rank lacks what any sound node has, which is never a skip. */
#ifndef FABDIAG_JOB_LEADER_BROKEN_NODE_H
#define FABDIAG_JOB_LEADER_BROKEN_NODE_H

#include "trial.h"

void broken_node_report(struct trial *trial, int rank, const char *reason);

#endif
