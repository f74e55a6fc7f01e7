#include "quoting.h"

#include "fabdiag/util/file.h"
#include "fabdiag/util/memory.h"

#include <string.h>

/* The bytes of a control character, or of one that turns the direction of writing; else 0. */
static size_t control_length(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    if (at[0] < ' ' || at[0] == 0x7f)
        return 1;
    if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
        return 2;
    bool turns = at[0] == 0xe2 && ((at[1] == 0x80 && at[2] >= 0xa8 && at[2] <= 0xae) ||
                                   (at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9));
    return turns ? 3 : 0;
}

/* A copy with a space for each control character that is not among `kept`. */
static char *without_controls(const char *text, const char *kept)
{
    char *copy = allocate(strlen(text) + 1, 1);
    for (char *end = copy; *text; end++) {
        size_t length = strchr(kept, *text) ? 0 : control_length(text);
        *end = length ? ' ' : *text;
        text += LARGER(length, 1);
    }
    return copy;
}

char *quote_c_string(const char *text)
{
    struct bytes literal = {0};
    FILE *stream = memory_stream(&literal.data, &literal.size);
    fputc('"', stream);
    /* A question mark could start a trigraph. */
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        fprintf(stream,
                *at < ' ' || *at > '~' ? "\\%03o"
                : strchr("\"\\?", *at) ? "\\%c"
                                       : "%c",
                *at);
    fputc('"', stream);
    fclose(stream);
    return literal.data;
}

static void print_comment_word(FILE *stream, const char *word)
{
    for (const char *at = word; *at; at++) {
        fputc(*at, stream);
        if (!strncmp(at, "*/", 2) || !strncmp(at, "/*", 2) || !strncmp(at, "??", 2))
            fputc(' ', stream);
    }
}

void quote_c_comment(FILE *stream, int indent, const char *opening, const char *text,
                     const char *closing)
{
    char *plain = without_controls(text, "");
    size_t margin = (size_t)fprintf(stream, "%*s%s", indent, "", opening);
    size_t column = margin;
    for (char *rest = plain, *word; (word = strsep(&rest, " "));) {
        if (!*word)
            continue;
        if (column > margin && column + 1 + strlen(word) + strlen(closing) > LINE_COLUMNS)
            column = (size_t)fprintf(stream, "\n%*s *", indent, "") - 1;
        fputc(' ', stream);
        print_comment_word(stream, word);
        column += 1 + strlen(word);
    }
    fprintf(stream, "%s\n", closing);
    free(plain);
}

/* An underscore within a word is no markup, and libfabric's names are full of them. */
static bool is_markup(const char *text, const char *at)
{
    static const char word[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    if (*at == '_')
        return at == text || !at[1] || !strchr(word, at[-1]) || !strchr(word, at[1]);
    return strchr("\\`*[]<>|&~$!@#", *at) != NULL;
}

void quote_markdown(FILE *stream, const char *text)
{
    char *plain = without_controls(text, "");
    for (const char *at = plain; *at; at++)
        fprintf(stream, is_markup(plain, at) ? "\\%c" : "%c", *at);
    free(plain);
}

static void print_fence(FILE *stream, const char *text)
{
    size_t longest = 2;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = LARGER(longest, strspn(at, "`"));
    for (size_t i = 0; i <= longest; i++)
        fputc('`', stream);
}

void quote_markdown_block(FILE *stream, const char *language, const char *text)
{
    char *plain = without_controls(text, "\n\t");
    print_fence(stream, plain);
    fprintf(stream, "%s\n%s%s", language, plain,
            *plain && plain[strlen(plain) - 1] == '\n' ? "" : "\n");
    print_fence(stream, plain);
    fputs("\n\n", stream);
    free(plain);
}
