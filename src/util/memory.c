#include "fabdiag/util/memory.h"

#include <string.h>

enum {
    OUT_OF_MEMORY_STATUS = 3
};

void *allocated(void *memory)
{
    if (!memory) {
        fputs("fabdiag: out of memory\n", stderr);
        quick_exit(OUT_OF_MEMORY_STATUS);
    }
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return allocated(calloc(LARGER(count, 1), LARGER(size, 1)));
}

void *array_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (items && needed <= *capacity)
        return items;
    size_t grown = LARGER(needed, *capacity * 2 + 4);
    char *moved = allocated(realloc(items, grown * item_size));
    memset(moved + *capacity * item_size, 0, (grown - *capacity) * item_size);
    *capacity = grown;
    return moved;
}

struct memory_stream {
    char **text;
    size_t *size;
    size_t capacity;
};

static ssize_t append_to_stream(void *cookie, const char *bytes, size_t count)
{
    struct memory_stream *stream = cookie;
    *stream->text = array_reserve(*stream->text, &stream->capacity, *stream->size + count + 1, 1);
    memcpy(*stream->text + *stream->size, bytes, count);
    *stream->size += count;
    return (ssize_t)count;
}

/* Enough for ftell. */
static int tell_position(void *cookie, off64_t *offset, int whence)
{
    const struct memory_stream *stream = cookie;
    if (*offset || whence == SEEK_SET)
        return -1;
    *offset = (off64_t)*stream->size;
    return 0;
}

static int close_stream(void *cookie)
{
    free(cookie);
    return 0;
}

FILE *memory_stream(char **text, size_t *size)
{
    struct memory_stream *stream = NEW(struct memory_stream);
    *stream = (struct memory_stream){text, size, 1};
    *text = allocate(1, 1);
    *size = 0;
    return allocated(fopencookie(
        stream, "w", (cookie_io_functions_t){NULL, append_to_stream, tell_position, close_stream}));
}

void *arena_allocate(struct arena *arena, size_t count, size_t size)
{
    void *block = allocate(count, size);
    ARRAY_PUSH(arena->blocks, block);
    return block;
}

char *arena_copy(struct arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(arena_allocate(arena, size, 1), text, size);
}

void arena_free(struct arena *arena)
{
    ARRAY_EACH(block, arena->blocks)
        free(*block);
    free(arena->blocks.items);
    *arena = (struct arena){0};
}
