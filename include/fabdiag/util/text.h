/* text.h - building, comparing and safely showing strings. */
#ifndef FABDIAG_UTIL_TEXT_H
#define FABDIAG_UTIL_TEXT_H

#include "fabdiag/util/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* A short string returned by value, for use as a printf argument: text_size(n).text */
struct phrase {
    char text[320];
};

struct phrase phrase(const char *format, ...) PRINTF_LIKE(1);
struct phrase text_size(uint64_t bytes);                      /* "4 KiB", "4097 bytes" */
struct phrase text_duration(int64_t time_ns);                 /* "200 ms", "2.5 s" */
struct phrase text_rate(double per_second, const char *unit); /* "1.25 GB/s" */
struct phrase text_signal(int number);                        /* "SIGSEGV" */

/* "was killed by SIGSEGV" or "exited with code 1" */
struct phrase text_exit_status(int status);

/* The caller frees these. */
char *text_format(const char *format, ...) PRINTF_LIKE(1);
char *text_copy(const char *text);
/* Appends a word to a command line, quoted for the shell if it needs that. */
void text_add_shell_word(char **command, const char *word);

/* Fills a char array, cutting the text short if it must. */
#define TEXT_SET(array, value) text_store(array, sizeof(array), value)
void text_store(char *destination, size_t size, const char *text);
void text_append(char *destination, size_t size, const char *format, ...) PRINTF_LIKE(3);

/* NULL equals nothing. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* In the pattern only '*' is special, since case ids are full of brackets. */
bool text_matches(const char *pattern, const char *text);

/* Index of the word in a NULL-terminated list, or -1. */
int text_index(const char *const *words, const char *word);

/* Writes text with its control characters spelt out, so that it cannot drive a terminal. */
void text_print_safely(FILE *stream, const char *text);

/* Collects the words that would have been accepted in place of a wrong one. */
struct suggestion {
    const char *wrong;
    const char *nearest;
    size_t distance;
    size_t offered;
    char choices[256];
};

void suggestion_offer(struct suggestion *suggestion, const char *word);
/* "; did you mean 'x'?", or the choices if none is near, or nothing if there are too many. */
struct phrase suggestion_text(const struct suggestion *suggestion);
/* The same for a NULL-terminated list. */
struct phrase text_suggest(const char *wrong, const char *const *words);

#endif
