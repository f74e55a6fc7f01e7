/* memory.h - memory to hand to a provider, with guard bytes on both sides.
 * Device memory has a copy on the host, which is what `data` points to and what fabdiag fills and
 * checks. memory_publish and memory_fetch move bytes between the two, and cost host memory nothing.
 */
#ifndef FABDIAG_WORKER_MEMORY_MEMORY_H
#define FABDIAG_WORKER_MEMORY_MEMORY_H

#include "gpu.h"

enum {
    GUARD_BYTES = 64
};

struct memory_request {
    enum memory_kind kind;
    size_t size;
    size_t misalignment; /* from the start of a page */
    bool compact;        /* a small heap block that need not start a page */
    bool on_break;
    struct gpu *gpu; /* for MEMORY_DEVICE */
};

struct memory {
    struct memory_request request;
    char *data;
    char *base; /* of the whole allocation */
    size_t span;
    size_t page_size;
    int file; /* of a memfd */
    char *device_base;
};

/* Some memory as libfabric is to see it. */
struct span {
    char *start;
    size_t size;
    const struct gpu *gpu; /* NULL on the host */
};

static inline bool memory_is_on_device(const struct memory *memory)
{
    return memory->device_base != NULL;
}

/* Here and below, `start` is an address on the host, in or around memory->data. */
static inline struct span memory_span(const struct memory *memory, char *start, size_t size)
{
    return memory_is_on_device(memory) ? (struct span){memory->device_base + (start - memory->base),
                                                       size, memory->request.gpu}
                                       : (struct span){start, size, NULL};
}

/* The inverse: the host's address for one of libfabric's. */
static inline char *memory_on_host(const struct memory *memory, char *exposed)
{
    return memory_is_on_device(memory) ? memory->base + (exposed - memory->device_base) : exposed;
}

/* Copy out of and into what libfabric sees. */
void memory_read(const struct memory *memory, char *start, size_t size, void *destination);
void memory_write(const struct memory *memory, char *start, size_t size, const void *source);

static inline void memory_publish(const struct memory *memory, char *start, size_t size)
{
    if (memory_is_on_device(memory))
        memory_write(memory, start, size, start);
}

static inline void memory_fetch(const struct memory *memory, char *start, size_t size)
{
    if (memory_is_on_device(memory))
        memory_read(memory, start, size, start);
}

static inline void memory_fill(const struct memory *memory, char *start, size_t size,
                               uint32_t payload, uint64_t origin)
{
    payload_fill(start, size, payload, origin);
    memory_publish(memory, start, size);
}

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
