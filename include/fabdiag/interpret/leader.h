/* leader.h - the part of an agent that interprets scenarios, for the groups that it leads.
 * A FRAME_ORDER starts a case, which ends with a FRAME_OUTCOME to the coordinator. */
#ifndef FABDIAG_INTERPRET_LEADER_H
#define FABDIAG_INTERPRET_LEADER_H

#include "fabdiag/control/tree.h"
#include "fabdiag/protocol/intervention.h"

struct leader;

struct leader *leader_create(const struct params *params, struct tree *tree);
/* Drops the cases that are under way. Accepts NULL. */
void leader_free(struct leader *leader);

/* An order, or anything from the processes of a case. */
void leader_take(struct leader *leader, const struct frame *frame);
void leader_intervene(struct leader *leader, struct intervention intervention);
/* Adds to a sample where its cases have got to. */
void leader_describe(const struct leader *leader, json_t *sample);
void leader_watch(struct leader *leader, struct poller *poller);
void leader_advance(struct leader *leader);

#endif
