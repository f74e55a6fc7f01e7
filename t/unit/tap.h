/* tap.h - TAP for the unit tests. Each is one file, whose main ends in `return tap_done()`. */
#ifndef FABDIAG_T_UNIT_TAP_H
#define FABDIAG_T_UNIT_TAP_H

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static struct {
    int count;
    int failures;
} tap;

static inline bool tap_ok(bool passed, const char *name)
{
    tap.failures += !passed;
    printf("%s %d - %s\n", passed ? "ok" : "not ok", ++tap.count, name);
    if (!passed)
        fprintf(stderr, "#   failed: %s\n", name);
    return passed;
}

static inline void tap_number(uint64_t got, uint64_t expected, const char *name)
{
    if (!tap_ok(got == expected, name))
        fprintf(stderr, "#   expected: %" PRIu64 "\n#        got: %" PRIu64 "\n", expected, got);
}

static inline void tap_text(const char *got, const char *expected, const char *name)
{
    if (!tap_ok(strcmp(got, expected) == 0, name))
        fprintf(stderr, "#   expected: %s\n#        got: %s\n", expected, got);
}

static inline void tap_contains(const char *text, const char *part, const char *name)
{
    if (!tap_ok(strstr(text, part) != NULL, name))
        fprintf(stderr, "#   expected: %s\n#         in: %s\n", part, text);
}

static inline int tap_done(void)
{
    printf("1..%d\n", tap.count);
    return tap.failures > 0;
}

#endif
