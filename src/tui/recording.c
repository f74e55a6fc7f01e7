#include "recording.h"

#include "fabdiag/util/document.h"
#include "fabdiag/util/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct line {
    char *text;
    size_t capacity;
    ssize_t length;
    struct position position;
};

static bool read_line(FILE *file, struct line *line)
{
    line->length = getline(&line->text, &line->capacity, file);
    line->position.line++;
    return line->length > 0;
}

static bool check_format(FILE *file, struct line *line, struct error *error)
{
    if (!read_line(file, line))
        return error_at(error, line->position, "the file is empty, and so no recording");
    size_t skipped = text_starts_with(line->text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    json_t *header = json_loads(line->text + skipped, 0, NULL);
    struct phrase format = phrase("%s", json_get_text(header, "format"));
    json_decref(header);
    if (text_equal(format.text, RECORDING_FORMAT))
        return true;
    if (text_starts_with(format.text, "fabdiag-recording/"))
        return error_at(error, line->position,
                        "the format %s needs a newer fabdiag; this one reads " RECORDING_FORMAT,
                        format.text);
    return error_at(error, line->position,
                    "this is no recording, such as 'fabdiag run --record FILE' writes");
}

/* Reads no more of a sample than its time and totals, which event_encode puts first. */
static bool skim_sample(const struct line *line, struct recorded_event *entry)
{
    static const char opening[] = "{\"event\":\"sample\",\"t\":";
    static const char middle[] = ",\"data\":{\"totals\":";
    if (!text_starts_with(line->text, opening) || line->text[line->length - 1] != '\n')
        return false;
    char *rest = NULL;
    double seconds = strtod(line->text + strlen(opening), &rest);
    if (!text_starts_with(rest, middle) || !(seconds >= 0 && seconds < EVENT_LATEST_SECONDS))
        return false;
    json_t *totals = json_loads(rest + strlen(middle), JSON_DISABLE_EOF_CHECK, NULL);
    bool ok = totals != NULL;
    entry->event = (struct event){EVENT_SAMPLE, NULL, NO_CASE, seconds};
    entry->bytes_per_s = json_get_real(totals, "bytes_per_s");
    json_decref(totals);
    return ok;
}

static bool parse_event(const struct line *line, struct recorded_event *entry, struct error *error)
{
    json_error_t cause;
    json_t *object = json_loadb(line->text, line->length, 0, &cause);
    bool ok = event_decode(object, &entry->event) ||
              error_at(error, line->position, "the recording is damaged: %s",
                       object ? "this line is no event" : cause.text);
    entry->bytes_per_s = json_get_real(json_object_get(entry->event.data, "totals"), "bytes_per_s");
    entry->event.data =
        ok && entry->event.kind != EVENT_SAMPLE ? json_incref(entry->event.data) : NULL;
    json_decref(object);
    return ok;
}

static bool read_events(struct recording *recording, struct line *line, struct error *error)
{
    bool is_damaged = false;
    double seconds = 0;
    for (off_t offset = ftello(recording->file); read_line(recording->file, line);
         offset += line->length) {
        struct recorded_event entry = {.offset = offset};
        if (!line->text[strspn(line->text, " \t\r\n")])
            continue;
        if (is_damaged)
            return false;
        is_damaged = !skim_sample(line, &entry) && !parse_event(line, &entry, error);
        if (is_damaged)
            continue;
        entry.event.seconds = seconds = LARGER(seconds, entry.event.seconds);
        ARRAY_PUSH(recording->events, entry);
    }
    if (ferror(recording->file))
        return error_set(error, "cannot read %s: %s", line->position.file, strerror(errno));
    line->position.line = 2;
    return (recording->events.count &&
            recording->events.items[0].event.kind == EVENT_RUN_STARTED) ||
           error_at(error, line->position, "the recording lacks the start of its run");
}

/* Samples are found again by their offsets, so a file in UTF-16 is converted as a whole. */
static bool open_as_text(struct recording *recording, const char *path, struct error *error)
{
    struct bytes source;
    if (!file_read(path, 1, &source, error))
        return false;
    bool is_wide = document_is_wide(source);
    free(source.data);
    if (is_wide && !file_read(path, SIZE_MAX / 4, &source, error))
        return false;
    if (is_wide) {
        recording->text = document_text(source);
        free(source.data);
    }
    recording->file =
        is_wide ? fmemopen(recording->text, strlen(recording->text), "r") : fopen(path, "re");
    return recording->file || error_set(error, "cannot read %s: %s", path, strerror(errno));
}

bool recording_open(struct recording *recording, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, "cannot replay %s: it is not a plain file", path);
    if (!open_as_text(recording, path, error))
        return false;
    struct line line = {.position = {path, 0, 1}};
    bool ok = check_format(recording->file, &line, error) && read_events(recording, &line, error);
    free(line.text);
    return ok;
}

void recording_close(struct recording *recording)
{
    if (recording->file)
        fclose(recording->file);
    ARRAY_EACH(entry, recording->events)
        json_decref(entry->event.data);
    free(recording->events.items);
    free(recording->text);
}

json_t *recording_read_sample(struct recording *recording, const struct recorded_event *sample)
{
    struct line line = {0};
    json_t *object =
        fseeko(recording->file, sample->offset, SEEK_SET) == 0 && read_line(recording->file, &line)
            ? json_loadb(line.text, line.length, 0, NULL)
            : NULL;
    json_t *data = json_incref(json_object_get(object, "data"));
    json_decref(object);
    free(line.text);
    return data;
}
