/* memory.h - allocation that cannot fail, growable arrays and arenas.
 * These serve bookkeeping, where running out leaves nothing useful to do, so the process says
 * so and exits 3, by quick_exit. */
#ifndef FABDIAG_UTIL_MEMORY_H
#define FABDIAG_UTIL_MEMORY_H

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b))) /* for qsort */

/* Zeroed; release with free. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
#define NEW(type) ((type *)allocate(1, sizeof(type)))

/* Returns its argument, the result of some library's allocation, unless that is NULL. */
void *allocated(void *memory) __attribute__((returns_nonnull));

/* Like open_memstream, which drops text without a word when memory runs out. */
FILE *memory_stream(char **text, size_t *size) __attribute__((returns_nonnull));

/* A zeroed ARRAY is empty. Growing it moves the items. Release with free(array.items). */
#define ARRAY(type)      \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

void *array_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
    __attribute__((returns_nonnull));

/* Makes room for `needed` items; room never used before is zeroed. */
#define ARRAY_RESERVE(array, needed) \
    ((array).items = array_reserve((array).items, &(array).capacity, needed, sizeof *(array).items))

#define ARRAY_PUSH(array, ...) \
    (ARRAY_RESERVE(array, (array).count + 1), (array).items[(array).count++] = __VA_ARGS__)

/* Does not keep the order. */
#define ARRAY_REMOVE(array, index) ((array).items[index] = (array).items[--(array).count])

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is the name being declared
#define ARRAY_EACH(item, array)                              \
    for (__typeof__((array).items + 0) item = (array).items; \
         (array).count && item < (array).items + (array).count; item++)
// NOLINTEND(bugprone-macro-parentheses)

/* Many allocations with one lifetime. A zeroed arena is empty. */
struct arena {
    ARRAY(void *) blocks;
};

void *arena_allocate(struct arena *arena, size_t count, size_t size)
    __attribute__((returns_nonnull));
char *arena_copy(struct arena *arena, const char *text);
void arena_free(struct arena *arena);

#endif
