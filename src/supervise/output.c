#include "fabdiag/supervise/output.h"

#include "fabdiag/params/settings.h"
#include "fabdiag/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_READS = 32,   /* so that a chatty provider cannot hold the agent up */
    HANDLER_FRAMES = 2 /* the signal handler, and libc's return from it */
};

int output_open(struct output *output, bool echoes)
{
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) == 0)
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *output = (struct output){.descriptor = ends[0], .echoes = echoes};
    return ends[1];
}

void output_close(struct output *output)
{
    if (output->descriptor >= 0)
        close(output->descriptor);
    output->descriptor = -1;
}

void output_watch(struct output *output, struct poller *poller)
{
    if (output->descriptor >= 0)
        poller_watch(poller, output->descriptor, POLLIN, &output->ready);
}

static void echo(char *text)
{
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        text_print_safely(stderr, line);
        if (rest)
            fputc('\n', stderr);
    }
}

void output_read(struct output *output)
{
    output->ready = false;
    for (int i = 0; i < MOST_READS && output->descriptor >= 0; i++) {
        char chunk[sizeof output->text / 2];
        ssize_t size = read(output->descriptor, chunk, sizeof chunk - 1);
        if (size == 0 || (size < 0 && errno != EAGAIN))
            output_close(output);
        if (size <= 0)
            return;
        size_t kept = SMALLER(output->size, sizeof output->text - 1 - size);
        memmove(output->text, output->text + output->size - kept, kept);
        memcpy(output->text + kept, chunk, size);
        output->size = kept + size;
        output->text[output->size] = chunk[size] = '\0';
        if (output->echoes)
            echo(chunk);
    }
}

json_t *output_lines(const struct output *output, size_t most)
{
    json_t *lines = json_array();
    char *text = text_copy(output->text);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        if (*line)
            json_array_append_new(lines, json_text(line));
        if (json_array_size(lines) > most)
            json_array_remove(lines, 0);
    }
    free(text);
    settings_hide_in_log(lines);
    return lines;
}

json_t *output_backtrace(const struct output *output)
{
    json_t *lines = output_lines(output, SIZE_MAX);
    json_t *frames = json_array();
    for (size_t i = HANDLER_FRAMES; i < json_array_size(lines); i++) {
        /* The absolute address in brackets means nothing once the process has gone. */
        const char *line = json_string_value(json_array_get(lines, i));
        const char *address = strstr(line, ")[0x");
        json_array_append_new(frames,
                              address ? json_stringn(line, address + 1 - line) : json_text(line));
    }
    json_decref(lines);
    return frames;
}
