/* operation_buffer.h - the memory of one scenario operation: a buffer of its own, or part of a
 * named one. Afterwards an own buffer is kept in quarantine, to catch a provider that still touches
 * it. */
#ifndef FABDIAG_WORKER_MEMORY_OPERATION_BUFFER_H
#define FABDIAG_WORKER_MEMORY_OPERATION_BUFFER_H

#include "../operation/operation.h"
#include "buffer.h"

struct operation_buffer;

/* Fills the memory and points the operation's transfer at it. A failure to register it, where the
 * provider demands that, leaves trouble->status set and still returns the buffer. */
struct operation_buffer *operation_buffer_create(struct rank *rank, struct operation *operation,
                                                 const struct post_command *command,
                                                 uint32_t payload, struct trouble *trouble);

/* For a multi-receive buffer: describes a part and makes it blank again, so that a second entry for
 * the same bytes cannot pass; and checks that all of it is blank. */
void operation_buffer_take_part(struct operation_buffer *buffer, size_t at, size_t size,
                                struct contents *contents);
void operation_buffer_check_blank(const struct operation_buffer *buffer);
void operation_buffer_describe(const struct operation_buffer *buffer, struct contents *contents);

/* For when libfabric has let go of the memory: checks it, then overwrites it. Accepts NULL. */
void operation_buffer_release(struct rank *rank, struct operation_buffer *buffer);

/* Checks and frees everything in quarantine. */
void operation_buffers_flush(struct rank *rank);

#endif
