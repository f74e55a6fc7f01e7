/* atomic.h - the calls of fi_atomic(3). */
#ifndef FABDIAG_WORKER_OPERATION_ATOMIC_H
#define FABDIAG_WORKER_OPERATION_ATOMIC_H

#include "operation.h"

/* The arrays of one atomic, counted in elements. Each of the three is the transfer of a buffer that
 * has that role, or NULL. Release with free, once the operation has ended. */
struct atomic_vectors *atomic_vectors_create(const struct atomic_arguments *arguments,
                                             const struct transfer *operands,
                                             const struct transfer *compares,
                                             const struct transfer *results);
ssize_t atomic_call(enum call call, struct route route, const struct transfer *transfer,
                    void *context);

void atomic_answer_limit(struct rank *rank, const struct command *command);

#endif
