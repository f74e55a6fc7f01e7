#include "fabdiag/util/hostlist.h"

#include "fabdiag/util/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DIGITS = 9,
    LONGEST_PHRASE = 100,
};

/* A name, split before the number that it ends in. */
struct host {
    const char *name;
    int prefix_length;
    int digits; /* 0 if it ends in none */
    long number;
};

static struct host host_at(const json_t *hosts, size_t index)
{
    const char *name = json_item_text(hosts, index);
    int length = (int)strlen(name);
    int digits = 0;
    while (digits < length && digits < MOST_DIGITS &&
           isdigit((unsigned char)name[length - digits - 1]))
        digits++;
    return (struct host){name, length - digits, digits, strtol(name + length - digits, NULL, 10)};
}

static bool share_prefix(struct host a, struct host b)
{
    return a.digits && b.digits && a.prefix_length == b.prefix_length &&
           strncmp(a.name, b.name, a.prefix_length) == 0;
}

/* A range pads every number to the width of its first. */
static bool continues_range(struct host first, size_t distance, struct host next)
{
    return share_prefix(first, next) &&
           text_equal(next.name + next.prefix_length,
                      phrase("%0*ld", first.digits, first.number + (long)distance).text);
}

/* Returns the index of the first host that it has not written. */
static size_t write_bracket(FILE *stream, const json_t *hosts, size_t index)
{
    struct host opening = host_at(hosts, index);
    fprintf(stream, "%.*s", opening.prefix_length, opening.name);
    for (char separator = '['; share_prefix(opening, host_at(hosts, index)); separator = ',') {
        struct host first = host_at(hosts, index);
        size_t length = 1;
        while (continues_range(first, length, host_at(hosts, index + length)))
            length++;
        fprintf(stream, "%c%s", separator, first.name + first.prefix_length);
        if (length > 1)
            fprintf(stream, "-%0*ld", first.digits, first.number + (long)length - 1);
        index += length;
    }
    fputc(']', stream);
    return index;
}

char *hostlist_write(const json_t *hosts)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = memory_stream(&text, &size);
    for (size_t index = 0; index < json_array_size(hosts);) {
        fputs(index ? "," : "", stream);
        if (share_prefix(host_at(hosts, index), host_at(hosts, index + 1)))
            index = write_bracket(stream, hosts, index);
        else
            fputs(json_item_text(hosts, index++), stream);
    }
    fclose(stream);
    return text;
}

struct phrase hostlist_phrase(const json_t *hosts)
{
    char *whole = hostlist_write(hosts);
    struct phrase text =
        strlen(whole) <= LONGEST_PHRASE
            ? phrase("%s", whole)
            : phrase("%s and %zu more", json_item_text(hosts, 0), json_array_size(hosts) - 1);
    free(whole);
    return text;
}

/* Looks among the ranges that start at the bracket, and counts *index down by what they hold. */
static struct phrase number_in_bracket(const char *bracket, uint64_t *index)
{
    for (const char *at = bracket; *at == '[' || *at == ',';) {
        char *end = NULL;
        uint64_t first = strtoull(at + 1, &end, 10);
        int digits = (int)(end - at - 1);
        uint64_t last = *end == '-' ? strtoull(end + 1, &end, 10) : first;
        if (*index <= last - first)
            return phrase("%0*" PRIu64, digits, first + *index);
        *index -= last - first + 1;
        at = end;
    }
    return (struct phrase){""};
}

struct phrase hostlist_item(const char *list, uint64_t index)
{
    for (const char *at = list; *at; at += *at == ',') {
        int prefix = (int)strcspn(at, ",[");
        const char *suffix = at[prefix] == '[' ? strchr(at, ']') : at + prefix - 1;
        int suffix_length = suffix ? (int)strcspn(++suffix, ",[") : 0;
        if (!suffix || suffix[suffix_length] == '[')
            break;
        struct phrase number =
            at[prefix] == '[' ? number_in_bracket(at + prefix, &index) : (struct phrase){""};
        if (at[prefix] == '[' ? *number.text != '\0' : index-- == 0)
            return phrase("%.*s%s%.*s", prefix, at, number.text, suffix_length, suffix);
        at = suffix + suffix_length;
    }
    return (struct phrase){""};
}
