/* memory.h - memory to hand to a provider, with guard bytes on both sides. */
#ifndef FABDIAG_WORKER_MEMORY_H
#define FABDIAG_WORKER_MEMORY_H

#include "report.h"

enum {
    GUARD_BYTES = 64
};

struct memory_request {
    enum memory_kind kind;
    size_t size;
    size_t misalignment; /* from the start of a page */
    bool compact;        /* a small heap block that need not start a page */
    bool on_break;
};

struct memory {
    struct memory_request request;
    char *data;
    char *base; /* of the whole allocation */
    size_t span;
    size_t page_size;
    int file; /* of a memfd */
};

/* A refusal, such as for lack of memory, makes the case a skip. */
bool memory_create(struct memory *memory, struct memory_request request, struct trouble *trouble);
void memory_destroy(struct memory *memory); /* accepts a zeroed one */
/* Whether so many bytes may be allocated; names the limit if not. */
bool memory_fits(double bytes, struct trouble *trouble);

/* Puts new pages under a part of the memory, at the same address. The contents are then
 * undefined. In remap.c. */
bool memory_remap(struct memory *memory, const struct memory_command *command,
                  struct trouble *trouble);

/* Guards lie right before and after any piece of memory. */
void guards_arm(char *start, size_t size);
/* Reports a violation unless they are intact. `owner` completes "the buffer of ...". */
bool guards_check(struct rank *rank, const char *start, size_t size, uint32_t line,
                  const char *owner);
bool guards_intact(const char *start, size_t size);

#endif
