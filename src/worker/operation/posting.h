/* posting.h - a scenario's single operations, from the command to the report of their end. */
#ifndef FABDIAG_WORKER_OPERATION_POSTING_H
#define FABDIAG_WORKER_OPERATION_POSTING_H

#include "../memory/operation_buffer.h"

/* What only a scenario's operation has. It lasts until the operation has ended. */
struct posting {
    uint32_t number;
    struct operation_buffer *buffers[BUFFER_ROLE_COUNT]; /* NULL where it has none */
    struct post_request *request;                        /* until that has been answered */
    bool is_waiting;                                     /* for libfabric to accept it */
    bool was_reported_backlogged;
    bool is_cancelled;
    bool reposts;
    bool asks_completion_level;
    int64_t peek_until_ns;
};

void posting_start(struct rank *rank, const struct command *command);
void posting_cancel(struct rank *rank, const struct command *command);
/* Tries again what libfabric has refused. True if anything was accepted. */
bool posting_retry(struct rank *rank);
/* For when the endpoint has closed: nothing is reported of what was outstanding. */
void posting_abandon_all(struct rank *rank);

/* Puts the operation at the end of the line to be posted. */
void posting_enqueue(struct rank *rank, struct operation *operation);
/* Reports the end of an operation that is on no list, and releases its memory. */
void posting_finish(struct rank *rank, struct operation *operation, struct completion completion,
                    struct bytes found);

/* Takes a queue entry. In completion.c. */
void posting_complete(struct rank *rank, struct operation *operation,
                      const struct outcome *outcome);

#endif
