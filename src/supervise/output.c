#include "fabdiag/supervise/output.h"

#include "fabdiag/params/settings.h"
#include "fabdiag/util/secrets.h"
#include "fabdiag/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_READS = 32,   /* so that a chatty provider cannot hold the agent up */
    HANDLER_FRAMES = 2 /* the signal handler, and libc's return from it */
};

int output_open(struct output *output, bool echoes, json_t *environment)
{
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) == 0)
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *output = (struct output){
        .descriptor = ends[0], .echoes = echoes, .environment = json_incref(environment)};
    return ends[1];
}

static void hide_secrets(const struct output *output, json_t *lines)
{
    settings_hide_in_log(lines);
    secrets_hide_in_lines(lines, output->environment);
}

/* Only whole lines, unless `all`, since a read may end in the middle of a secret. */
static void echo(struct output *output, bool all)
{
    json_t *lines = json_array();
    while (output->unechoed) {
        char *line = output->text + output->size - output->unechoed;
        const char *end = memchr(line, '\n', output->unechoed);
        if (!end && !all && output->unechoed < sizeof output->text / 2)
            break;
        size_t length = end ? (size_t)(end - line) : output->unechoed;
        char *copy = text_format("%.*s", (int)length, line);
        json_add_text(lines, copy);
        free(copy);
        output->unechoed -= length + (end != NULL);
    }
    if (json_array_size(lines))
        hide_secrets(output, lines);
    for (size_t i = 0; i < json_array_size(lines); i++) {
        text_print_safely(stderr, json_item_text(lines, i));
        fputc('\n', stderr);
    }
    json_decref(lines);
}

static void stop_reading(struct output *output)
{
    echo(output, true);
    if (output->descriptor >= 0)
        close(output->descriptor);
    output->descriptor = -1;
}

void output_close(struct output *output)
{
    stop_reading(output);
    json_decref(output->environment);
    output->environment = NULL;
}

void output_watch(struct output *output, struct poller *poller)
{
    if (output->descriptor >= 0)
        poller_watch(poller, output->descriptor, POLLIN, &output->ready);
}

void output_read(struct output *output)
{
    output->ready = false;
    for (int i = 0; i < MOST_READS && output->descriptor >= 0; i++) {
        char chunk[sizeof output->text / 2];
        ssize_t size = read(output->descriptor, chunk, sizeof chunk - 1);
        if (size == 0 || (size < 0 && errno != EAGAIN))
            stop_reading(output);
        if (size <= 0)
            return;
        size_t kept = SMALLER(output->size, sizeof output->text - 1 - size);
        memmove(output->text, output->text + output->size - kept, kept);
        memcpy(output->text + kept, chunk, size);
        output->size = kept + size;
        output->text[output->size] = '\0';
        output->unechoed += output->echoes ? size : 0;
        echo(output, false);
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
    hide_secrets(output, lines);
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
