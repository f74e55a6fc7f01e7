#include "fabdiag/util/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_describe(struct error *error, const struct position *position, const char *format, ...)
{
    struct error result = {.located = position != NULL};
    int used = 0;
    if (position)
        used = snprintf(result.text, sizeof result.text, "%.1024s:%d:%d: ", position->file,
                        position->line, position->column);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text + used, sizeof result.text - used, format, arguments);
    va_end(arguments);
    *error = result;
}
