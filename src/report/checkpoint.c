#include "checkpoint.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/file.h"
#include "fabdiag/util/memory.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define JSON_FORM (JSON_COMPACT | JSON_REAL_PRECISION(9))

enum {
    /* A format that must be written whole takes about this share of the run's time at most. */
    PAUSE_PER_WRITING_TIME = 100
};

/* What the end of the run would add to the results. */
static json_t *ending_of(const struct checkpoint *self, const struct event *event)
{
    struct results ending = results_decode(NULL);
    ending.summary = self->summary;
    ending.seconds = (struct optional_real){true, event->seconds};
    ending.stopped = "the run was killed, or is still going on";
    return results_encode(&ending);
}

static void write_whole(struct checkpoint *self, report_form *form, const char *path,
                        const json_t *results, const struct event *event)
{
    int64_t start_ns = clock_now_ns();
    json_t *document = json_copy((json_t *)results);
    json_t *ending = ending_of(self, event);
    json_object_update(document, ending);
    struct error later;
    report_write(form, document, path, &later);
    json_decref(ending);
    json_decref(document);
    self->next_ns = start_ns + PAUSE_PER_WRITING_TIME * (clock_now_ns() - start_ns);
}

/* The text after the last case. The caller frees it. */
static char *closing_of(const struct checkpoint *self, const struct event *event)
{
    json_t *ending = ending_of(self, event);
    char *members = allocated(json_dumps(ending, JSON_FORM | JSON_EMBED));
    char *closing = text_format("\n],%s}\n", members);
    free(members);
    json_decref(ending);
    return closing;
}

static void begin_json(struct checkpoint *self, const char *path, const json_t *results,
                       const struct event *event)
{
    json_t *head = json_copy((json_t *)results);
    json_object_del(head, "cases");
    char *members = allocated(json_dumps(head, JSON_FORM | JSON_EMBED));
    self->closing = closing_of(self, event);
    char *text = text_format("{%s,\"cases\":[%s", members, self->closing);
    struct error later;
    self->stream = file_begin(path, text, &later);
    self->end = (off_t)(strlen(text) - strlen(self->closing));
    self->is_over = !self->stream;
    free(text);
    free(members);
    json_decref(head);
}

static bool write_at_end(const struct checkpoint *self, const char *text)
{
    return pwrite(fileno(self->stream), text, strlen(text), self->end) == (ssize_t)strlen(text);
}

/* One write puts the case and a new closing over the old one, at a cost that does not grow with
 * the run. If the disk is full, the old closing is put back. */
static void add_to_json(struct checkpoint *self, const json_t *results, const struct event *event)
{
    bool is_first = json_array_size(json_object_get(results, "cases")) == 1;
    char *result = allocated(json_dumps(event->data, JSON_FORM));
    char *closing = closing_of(self, event);
    char *text = text_format("%s\n%s%s", is_first ? "" : ",", result, closing);
    self->is_over = !write_at_end(self, text);
    if (!self->is_over)
        self->end += (off_t)(strlen(text) - strlen(closing));
    else if (ftruncate(fileno(self->stream), self->end) == 0)
        write_at_end(self, self->closing);
    free(self->closing);
    self->closing = closing;
    free(text);
    free(result);
}

/* A pipe or a terminal can take only one document. */
static bool can_be_rewritten(const char *path)
{
    struct stat status;
    return !text_equal(path, "-") && (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

static void begin(struct checkpoint *self, const struct reporter *reporter, const char *path,
                  const json_t *results, const struct event *event)
{
    self->has_begun = true;
    self->is_over = !can_be_rewritten(path);
    if (!self->is_over && reporter == &json_reporter)
        begin_json(self, path, results, event);
    else if (!self->is_over)
        write_whole(self, reporter->form, path, results, event);
}

void checkpoint_take(struct checkpoint *self, const struct reporter *reporter, const char *path,
                     const json_t *results, const struct event *event)
{
    if (event->kind == EVENT_RUN_ENDED)
        checkpoint_clear(self);
    if (self->is_over || (event->kind != EVENT_CASE_STARTED && event->kind != EVENT_CASE_ENDED))
        return;
    if (!self->has_begun)
        begin(self, reporter, path, results, event);
    if (self->is_over || event->kind != EVENT_CASE_ENDED)
        return;
    self->summary.of[result_decode(event->data).verdict]++;
    if (self->stream)
        add_to_json(self, results, event);
    else if (clock_now_ns() >= self->next_ns)
        write_whole(self, reporter->form, path, results, event);
}

void checkpoint_clear(struct checkpoint *self)
{
    if (self->stream)
        fclose(self->stream);
    free(self->closing);
    *self = (struct checkpoint){.is_over = true};
}
