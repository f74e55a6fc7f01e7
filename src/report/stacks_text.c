#include "fabdiag/report/stacks.h"

#include "fabdiag/util/text.h"

#include <string.h>

struct limits {
    size_t sentences;
    size_t groups;
    size_t frames;
    bool shows_libraries; /* their own threads, and the frames that start a program */
};

static void print_line(FILE *stream, const char *indent, const char *text)
{
    fputs(indent, stream);
    text_print_safely(stream, text);
    fputc('\n', stream);
}

static void print_frame(FILE *stream, const json_t *frame)
{
    const char *function = json_get_text(frame, "function");
    int line = (int)json_get_integer(frame, "line");
    struct phrase place = line ? phrase("%.200s:%d", basename(json_get_text(frame, "file")), line)
                               : phrase("%s", json_get_text(frame, "module"));
    char *text = text_format("%-32s %s", *function ? function : "?", place.text);
    print_line(stream, "    ", text);
    free(text);
}

/* The number of frames up to the program's outermost, or 0 if it has none. */
static size_t count_to_program(const json_t *frames)
{
    size_t count = json_array_size(frames);
    while (count && !json_get_flag(json_array_get(frames, count - 1), "program"))
        count--;
    return count;
}

/* Of a deep stack, the innermost frames, and those from the call that the program has made. */
static void print_frames(FILE *stream, const json_t *frames, struct limits limits)
{
    size_t count = count_to_program(frames);
    size_t first_own = 0;
    while (first_own < count && !json_get_flag(json_array_get(frames, first_own), "program"))
        first_own++;
    count = count && !limits.shows_libraries ? count : json_array_size(frames);
    for (size_t i = 0, left_out = 0; i < count; i++) {
        bool shows = i < limits.frames || (i + 1 >= first_own && i < first_own + limits.frames);
        left_out += !shows;
        if (left_out && (shows || i + 1 == count))
            fprintf(stream, "    (%zu more)\n", left_out);
        if (shows) {
            print_frame(stream, json_array_get(frames, i));
            left_out = 0;
        }
    }
}

static void print_groups(FILE *stream, const json_t *groups, bool is_leading, struct limits limits)
{
    size_t printed = 0;
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        const json_t *frames = json_object_get(group, "frames");
        bool is_wanted = is_leading || limits.shows_libraries || count_to_program(frames);
        if (!json_array_size(frames) || !is_wanted || printed++ >= limits.groups)
            continue;
        print_line(stream, is_leading ? "\n  " : "\n  in another thread, ",
                   json_get_text(group, "message"));
        print_frames(stream, frames, limits);
    }
    if (printed > limits.groups)
        fprintf(stream, "\n  and %zu more stacks, which --json lists\n", printed - limits.groups);
}

/* The first is the most common, and the last are the odd ones. */
static void print_sentences(FILE *stream, const json_t *findings, size_t most)
{
    size_t count = json_array_size(findings);
    size_t left_out = count > most ? count - most : 0;
    for (size_t i = 0; i < count; i += i ? 1 : 1 + left_out)
        print_line(stream, "", json_get_text(json_array_get(findings, i), "message"));
    if (left_out)
        fprintf(stream, "and %zu more places, which -v lists\n", left_out);
}

void stacks_print_text(FILE *stream, const json_t *report, bool shows_all)
{
    struct limits limits = shows_all ? (struct limits){SIZE_MAX, SIZE_MAX, INT32_MAX, true}
                                     : (struct limits){12, 12, 16, false};
    print_sentences(stream, json_object_get(report, "findings"), limits.sentences);
    print_groups(stream, json_object_get(report, "groups"), true, limits);
    print_groups(stream, json_object_get(report, "other_threads"), false, limits);
}

void stacks_print_groups(FILE *stream, const json_t *report)
{
    const json_t *groups = json_object_get(report, "groups");
    print_groups(stream, groups, true, (struct limits){.groups = 4, .frames = 6});
    for (size_t i = 0; i < json_array_size(groups); i++)
        if (*json_get_text(json_array_get(groups, i), "problem"))
            print_line(stream, "  ", json_get_text(json_array_get(groups, i), "message"));
}
