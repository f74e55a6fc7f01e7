/* nic_pool.h - the NICs of every node that a launcher has started `top` on. */
#ifndef FABDIAG_WATCH_AGENT_NIC_POOL_H
#define FABDIAG_WATCH_AGENT_NIC_POOL_H

#include "fabdiag/params/params.h"
#include "fabdiag/util/json.h"

struct nic_pool;

/* For all but task 0: answers until that has left, or a signal is pending on `signals`. */
bool nic_pool_serve(const struct params *params, int signals, struct error *error);

/* For task 0. It waits a little for the others. */
struct nic_pool *nic_pool_open(const struct params *params, struct error *error);
void nic_pool_close(struct nic_pool *pool); /* accepts NULL */
/* As nics_read, with each name after its host's, as in "n1 mlx5_0:1", and without loopbacks. */
json_t *nic_pool_read(struct nic_pool *pool);

#endif
