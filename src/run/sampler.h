/* sampler.h - an agent's part in taking a sample of the whole job.
 * The coordinator's FRAME_POLL goes to every task. Each merges its children's answers with what it
 * sees itself and answers its parent, so no agent handles more than its fanout. A child that is
 * late is not waited for: its ranks show as silent. */
#ifndef FABDIAG_RUN_SAMPLER_H
#define FABDIAG_RUN_SAMPLER_H

#include "fabdiag/interpret/leader.h"
#include "fabdiag/supervise/supervisor.h"

struct sampler;

struct sampler *sampler_create(const struct params *params, struct tree *tree,
                               struct supervisor *supervisor, struct leader *leader);
void sampler_free(struct sampler *sampler); /* accepts NULL */

/* FRAME_POLL and FRAME_SAMPLE. */
void sampler_take(struct sampler *sampler, const struct frame *frame);
void sampler_watch(struct sampler *sampler, struct poller *poller);
void sampler_advance(struct sampler *sampler);

/* For the coordinator. sampler_poll takes over `focus`. sampler_collect gives the caller the
 * job's sample once it is there, and NULL until then. */
void sampler_poll(struct sampler *sampler, json_t *focus);
json_t *sampler_collect(struct sampler *sampler);

#endif
