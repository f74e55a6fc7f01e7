/* buffer.h - a scenario's named buffers and registrations, and the commands on them. */
#ifndef FABDIAG_WORKER_MEMORY_BUFFER_H
#define FABDIAG_WORKER_MEMORY_BUFFER_H

#include "memory.h"
#include "registration.h"

/* A range that sends or writes are outstanding on. All of a buffer's sources have one payload. */
struct source_range {
    struct memory_range range;
    size_t operations;
};

struct buffer {
    struct memory memory;
    uint32_t line;
    ARRAY(struct source_range) sources;
};

/* The leader has checked that it exists. */
struct buffer *buffer_find(const struct rank *rank, int32_t number);

struct span buffer_span(const struct buffer *buffer, struct memory_range range);

/* Fills a range for sending. It is overwritten when the last operation on it ends. */
void buffer_begin_send(struct buffer *buffer, struct memory_range range, uint32_t payload);
void buffer_end_send(struct buffer *buffer, struct memory_range range, uint32_t payload);

/* A registration of the scenario's own that this rank can use for that memory, or NULL. */
const struct registration *buffer_find_registration(const struct rank *rank, const char *start,
                                                    size_t size, uint32_t access);

void buffers_check_guards(struct rank *rank);

void buffer_allocate(struct rank *rank, const struct command *command);
void buffer_free(struct rank *rank, const struct command *command);
void buffer_remap(struct rank *rank, const struct command *command);
void buffer_register(struct rank *rank, const struct command *command);
void buffer_deregister(struct rank *rank, const struct command *command);
void buffer_inspect(struct rank *rank, const struct command *command);

#endif
