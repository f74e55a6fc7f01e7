#include "fabdiag/util/memory.h"

#include <stdio.h>
#include <string.h>

void *allocated(void *memory)
{
    if (!memory) {
        fputs("fabdiag: out of memory\n", stderr);
        abort();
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
