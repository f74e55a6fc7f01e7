/* error.h - a failure described for a person. Only the command layer prints one. */
#ifndef FABDIAG_UTIL_ERROR_H
#define FABDIAG_UTIL_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

struct error {
    char text[2048];
    bool located; /* the text starts with FILE:LINE:COLUMN: */
};

/* A place in a file; lines and columns count from 1. */
struct position {
    const char *file;
    int line;
    int column;
};

/* With a NULL position the text stands alone. Arguments may point into error->text. */
void error_describe(struct error *error, const struct position *position, const char *format, ...)
    PRINTF_LIKE(3);

static inline bool error_result(void)
{
    return false;
}

/* Both are false, so that a failing function can end in `return error_set(...)`. */
#define error_set(error, ...) (error_describe(error, NULL, __VA_ARGS__), error_result())
#define error_at(error, position, ...) \
    (error_describe(error, &(position), __VA_ARGS__), error_result())

#endif
