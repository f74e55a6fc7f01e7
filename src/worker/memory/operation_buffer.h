/* operation_buffer.h - the memory of one scenario operation: a buffer of its own, or part of a
 * named one. Afterwards an own buffer is kept in quarantine, to catch a provider that still touches
 * it. */
#ifndef FABDIAG_WORKER_MEMORY_OPERATION_BUFFER_H
#define FABDIAG_WORKER_MEMORY_OPERATION_BUFFER_H

#include "../operation/operation.h"
#include "buffer.h"

struct operation_buffer;

enum buffer_role {
    BUFFER_SOURCE,
    BUFFER_COMPARE, /* of an atomic */
    BUFFER_DESTINATION,
    BUFFER_ROLE_COUNT,
};

/* Fills the memory. A failure to register it, where the provider demands that, leaves
 * trouble->status set and still returns the buffer. */
struct operation_buffer *operation_buffer_create(struct rank *rank, const struct transfer *transfer,
                                                 const struct post_command *command,
                                                 enum buffer_role role, uint32_t payload,
                                                 struct trouble *trouble);
/* The transfer that it was made for, with its own pieces and descriptors. */
const struct transfer *operation_buffer_transfer(const struct operation_buffer *buffer);

/* For a multi-receive buffer: describes a part and makes it blank again, so that a second entry for
 * the same bytes cannot pass; and checks that all of it is blank. */
void operation_buffer_take_part(struct operation_buffer *buffer, size_t at, size_t size,
                                struct contents *contents);
void operation_buffer_check_blank(const struct operation_buffer *buffer);
void operation_buffer_describe(const struct operation_buffer *buffer, struct contents *contents);
/* A copy of all its pieces in a row, which the caller frees. */
struct bytes operation_buffer_gather(const struct operation_buffer *buffer);

/* For when libfabric has let go of the memory: checks it, then overwrites it. Accepts NULL. */
void operation_buffer_release(struct rank *rank, struct operation_buffer *buffer);

/* Checks and frees everything in quarantine. */
void operation_buffers_flush(struct rank *rank);

#endif
