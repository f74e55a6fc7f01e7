#include "fabdiag/util/text.h"

#include "fabdiag/util/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/wait.h>

struct phrase phrase(const char *format, ...)
{
    struct phrase result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

struct phrase text_size(uint64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    while (bytes && bytes % 1024 == 0 && unit + 1 < COUNT_OF(units)) {
        bytes /= 1024;
        unit++;
    }
    return phrase("%" PRIu64 " %s", bytes, bytes == 1 && unit == 0 ? "byte" : units[unit]);
}

struct phrase text_duration(int64_t time_ns)
{
    if (time_ns >= 999500000)
        return phrase("%.*f s", time_ns % 1000000000 ? 1 : 0, (double)time_ns / 1e9);
    if (time_ns >= 999500)
        return phrase("%.3g ms", (double)time_ns / 1e6);
    return phrase("%.3g us", (double)time_ns / 1e3);
}

struct phrase text_rate(double per_second, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    size_t prefix = 0;
    for (; per_second >= 999.5 && prefix + 1 < COUNT_OF(prefixes); prefix++)
        per_second /= 1000;
    return phrase("%.3g %s%s", per_second, prefixes[prefix], unit);
}

struct phrase text_signal(int number)
{
    static const char *const names[] = {
        [SIGHUP] = "HUP",   [SIGINT] = "INT",   [SIGQUIT] = "QUIT", [SIGILL] = "ILL",
        [SIGTRAP] = "TRAP", [SIGABRT] = "ABRT", [SIGBUS] = "BUS",   [SIGFPE] = "FPE",
        [SIGKILL] = "KILL", [SIGSEGV] = "SEGV", [SIGPIPE] = "PIPE", [SIGTERM] = "TERM",
        [SIGSYS] = "SYS",   [SIGUSR1] = "USR1", [SIGUSR2] = "USR2",
    };
    return number > 0 && (size_t)number < COUNT_OF(names) && names[number]
               ? phrase("SIG%s", names[number])
               : phrase("signal %d", number);
}

char *text_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return allocated(length < 0 ? NULL : text);
}

char *text_copy(const char *text)
{
    return allocated(strdup(text));
}

void text_add_shell_word(char **command, const char *word)
{
    char *longer = NULL;
    size_t size = 0;
    FILE *stream = memory_stream(&longer, &size);
    bool is_plain = *word;
    for (const char *at = word; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("_-+=.,/:", *at);
    fprintf(stream, "%s%s%s", *command, **command ? " " : "", is_plain ? "" : "'");
    for (const char *at = word; *at; at++)
        fprintf(stream, *at == '\'' ? "'\\'%c" : "%c", *at);
    fputs(is_plain ? "" : "'", stream);
    fclose(stream);
    free(*command);
    *command = longer;
}

void text_store(char *destination, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);
    memmove(destination, text, length);
    destination[length] = '\0';
}

void text_append(char *destination, size_t size, const char *format, ...)
{
    size_t used = strlen(destination);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(destination + used, size - used, format, arguments);
    va_end(arguments);
}

bool text_equal(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && text_equal(text + length - strlen(suffix), suffix);
}

bool text_matches(const char *pattern, const char *text)
{
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

int text_index(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (text_equal(words[i], word))
            return i;
    return -1;
}

void text_print_safely(FILE *stream, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) /* a C1 control, in UTF-8 */
            fprintf(stream, "\\x%02x", *++at);
        else if (*at < 0x20 || *at == 0x7f)
            fprintf(stream, "\\x%02x", *at);
        else
            fputc(*at, stream);
    }
}

enum {
    LONGEST_WORD = 63
};

/* Edit distance that ignores letter case and counts swapped neighbours as one slip. */
static size_t typing_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, LONGEST_WORD);
    size_t b_length = strnlen(b, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            size_t best = SMALLER(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = SMALLER(best, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = SMALLER(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *word)
{
    size_t distance = typing_distance(suggestion->wrong, word);
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = word;
        suggestion->distance = distance;
    }
    text_append(suggestion->choices, sizeof suggestion->choices, "%s%s",
                suggestion->offered++ ? ", " : "", word);
}

struct phrase suggestion_text(const struct suggestion *suggestion)
{
    if (suggestion->nearest && suggestion->distance <= strlen(suggestion->wrong) / 3 + 1 &&
        suggestion->distance < strlen(suggestion->nearest))
        return phrase("; did you mean '%s'?", suggestion->nearest);
    if (suggestion->offered && strlen(suggestion->choices) + 1 < sizeof suggestion->choices)
        return phrase("; choose from: %s", suggestion->choices);
    return (struct phrase){""};
}

struct phrase text_suggest(const char *wrong, const char *const *words)
{
    struct suggestion suggestion = {.wrong = wrong};
    for (; *words; words++)
        suggestion_offer(&suggestion, *words);
    return suggestion_text(&suggestion);
}

struct phrase text_exit_status(int status)
{
    return WIFSIGNALED(status) ? phrase("was killed by %s", text_signal(WTERMSIG(status)).text)
                               : phrase("exited with code %d", WEXITSTATUS(status));
}
