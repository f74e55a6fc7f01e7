#include "fabdiag/report/comparison.h"

#include "fabdiag/results/change.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_IN_BRIEF = 10
};

/* The answer comes last, so the regressions do too. */
static const struct section {
    enum change_kind kind; /* CHANGE_NONE for whatever is unchecked */
    bool of_regressions;
    const char *title;
} sections[] = {
    {CHANGE_SETTING, false, "Changed settings"},
    {CHANGE_THRESHOLD, false, "Moved thresholds"},
    {CHANGE_OBSERVED, false, "Changed behaviour"},
    {CHANGE_FASTER, false, "Faster"},
    {CHANGE_FIXED, false, "Fixed"},
    {CHANGE_PASSING, false, "No longer skipped"},
    {CHANGE_FAILURE, false, "Now a known defect"},
    {CHANGE_FLAKY, false, "Flaky, so not counted"},
    {CHANGE_SKIPPED, false, "Newly skipped, having failed"},
    {CHANGE_FAILING, false, "Now a known defect, having been skipped"},
    {CHANGE_SLOWER, false, "Slower, but not counted"},
    {CHANGE_NONE, false, "Could not be compared"},
    {CHANGE_SLOWER, true, "Regression: slower"},
    {CHANGE_SKIPPED, true, "Regression: newly skipped"},
    {CHANGE_FAILURE, true, "Regression: failing in another way"},
    {CHANGE_FAILING, true, "Regression: newly failing"},
    {CHANGE_VANISHED, true, "Regression: providers that have vanished"},
    {CHANGE_CHECK, true, "Regression: checks that fail"},
    {CHANGE_SUSPECT, true, "Regression: new suspects"},
};

struct style {
    void (*heading)(FILE *stream, const char *prefix, const char *title, size_t count);
    void (*row)(FILE *stream, const char *prefix, const struct change *change);
    const char *prefix;
    size_t most_harmless;
};

static void print_line(FILE *stream, const char *prefix, char *text)
{
    fputs(prefix, stream);
    text_print_safely(stream, text);
    fputc('\n', stream);
    free(text);
}

static char *subject_of(const struct change *change)
{
    return text_format("%s%s%s%s%s", change->id, *change->id ? " on " : "", change->provider,
                       *change->id && *change->name ? ", " : "", change->name);
}

static char *detail_of(const struct change *change)
{
    const char *defect = change->defect;
    return *defect ? text_format("known defect %s", defect) : text_copy(change->message);
}

static void text_heading(FILE *stream, const char *prefix, const char *title, size_t count)
{
    fprintf(stream, "%s%s%s (%zu)\n", *prefix ? "" : "\n", prefix, title, count);
}

static void text_row(FILE *stream, const char *prefix, const struct change *change)
{
    char *subject = subject_of(change);
    char *detail = detail_of(change);
    print_line(stream, prefix, text_format("  %s: %s -> %s", subject, change->old, change->new));
    if (*detail)
        print_line(stream, prefix, text_format("      %s", detail));
    free(subject);
    free(detail);
}

/* Any punctuation may be markup somewhere, and a backslash makes each of them text. */
static void print_markdown_text(FILE *stream, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool is_control = iscntrl(*at) || (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0 && ++at);
        fprintf(stream, strchr("\\`*_[]<>|&~$!@#", *at) ? "\\%c" : "%c", is_control ? ' ' : *at);
    }
}

static void markdown_heading(FILE *stream, const char *prefix, const char *title, size_t count)
{
    fprintf(stream, "%s\n## %s (%zu)\n\n| what | old | new | detail |\n|---|---|---|---|\n", prefix,
            title, count);
}

static void markdown_row(FILE *stream, const char *prefix, const struct change *change)
{
    char *subject = subject_of(change);
    char *detail = detail_of(change);
    const char *cells[] = {subject, change->old, change->new, detail};
    fputs(prefix, stream);
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        fputs(i ? " | " : "| ", stream);
        print_markdown_text(stream, cells[i]);
    }
    fputs(" |\n", stream);
    free(subject);
    free(detail);
}

static bool belongs_to(const struct change *change, const struct section *section)
{
    if (change->unchecked.is_true)
        return section->kind == CHANGE_NONE;
    return change->kind == section->kind && change->regression.is_true == section->of_regressions;
}

static void print_section(FILE *stream, const json_t *comparison, const struct section *section,
                          struct style style)
{
    ARRAY(struct change) changes = {0};
    const json_t *all = json_object_get(comparison, "changes");
    for (size_t i = 0; i < json_array_size(all); i++) {
        struct change change = change_decode(json_array_get(all, i));
        if (belongs_to(&change, section))
            ARRAY_PUSH(changes, change);
    }
    size_t most = section->kind != CHANGE_NONE ? style.most_harmless
                                               : LARGER(style.most_harmless, MOST_IN_BRIEF);
    size_t shown = section->of_regressions ? changes.count : SMALLER(changes.count, most);
    if (shown)
        style.heading(stream, style.prefix, section->title, changes.count);
    for (size_t i = 0; i < shown; i++)
        style.row(stream, style.prefix, &changes.items[i]);
    if (shown && shown < changes.count)
        fprintf(stream, "%s  and %zu more, which 'compare -v' lists\n", style.prefix,
                changes.count - shown);
    free(changes.items);
}

static char *describe_run(const char *label, const json_t *run)
{
    const char *stopped = json_get_text(run, "stopped");
    int unreached = (int)json_get_integer(run, "unreached");
    if (!json_object_get(run, "started"))
        return text_format("%s: %s, which has no cases", label, json_get_text(run, "file"));
    return text_format("%s: %s, of %s, with libfabric %s%s%s%s", label, json_get_text(run, "file"),
                       json_get_text(run, "started"), json_get_text(run, "libfabric"),
                       unreached ? phrase("; %d not run", unreached).text : "",
                       *stopped ? "; cut short: " : "", stopped);
}

static char *describe_pair(const json_t *pair)
{
    const char *old = json_get_text(pair, "old");
    const char *new = json_get_text(pair, "new");
    int only_old = (int)json_get_integer(pair, "only_old");
    int only_new = (int)json_get_integer(pair, "only_new");
    if (!*old || !*new)
        return text_format("%s%s: only in the %s run", old, new, *old ? "old" : "new");
    return text_format("%s%s%s: %d in both runs%s%s", old, text_equal(old, new) ? "" : " against ",
                       text_equal(old, new) ? "" : new, (int)json_get_integer(pair, "paired"),
                       only_old ? phrase(", %d only in the old run", only_old).text : "",
                       only_new ? phrase(", %d only in the new run", only_new).text : "");
}

/* The caller frees each. NULL after the last. */
static char *opening_line(const json_t *comparison, size_t index)
{
    const json_t *providers = json_object_get(comparison, "providers");
    if (index < 2)
        return describe_run(index ? "New" : "Old",
                            json_object_get(comparison, index ? "new" : "old"));
    if (index - 2 < json_array_size(providers))
        return describe_pair(json_array_get(providers, index - 2));
    int assumed = (int)json_get_integer(comparison, "speeds_without_noise");
    return index - 2 == json_array_size(providers) && assumed
               ? text_format(
                     "The noise of %d of %d speeds is assumed; 'run --repeat 5' measures it.",
                     assumed, (int)json_get_integer(comparison, "speeds_compared"))
               : NULL;
}

static struct phrase answer_of(const json_t *comparison)
{
    int count = (int)json_get_integer(comparison, "regressions");
    if (count)
        return phrase("%d regression%s", count, count == 1 ? "" : "s");
    return phrase(json_object_get(comparison, "undecided") ? "No answer" : "No regression");
}

static void print_text(FILE *stream, const json_t *comparison, size_t most_harmless)
{
    char *line = NULL;
    for (size_t i = 0; (line = opening_line(comparison, i)); i++)
        print_line(stream, "", line);
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        print_section(stream, comparison, &sections[i],
                      (struct style){text_heading, text_row, "", most_harmless});
    fprintf(stream, "\n%s.\n", answer_of(comparison).text);
}

void comparison_print_brief(FILE *stream, const json_t *comparison)
{
    print_text(stream, comparison, MOST_IN_BRIEF);
}

void comparison_print_text(FILE *stream, const json_t *comparison)
{
    print_text(stream, comparison, SIZE_MAX);
}

/* A page is read from the top, so here the answer and the regressions come first. */
void comparison_print_markdown(FILE *stream, const json_t *comparison)
{
    fprintf(stream, "# %s\n\n", answer_of(comparison).text);
    char *line = NULL;
    for (size_t i = 0; (line = opening_line(comparison, i)); i++) {
        fputs("- ", stream);
        print_markdown_text(stream, line);
        fputc('\n', stream);
        free(line);
    }
    for (size_t i = COUNT_OF(sections); i-- > 0;)
        print_section(stream, comparison, &sections[i],
                      (struct style){markdown_heading, markdown_row, "", SIZE_MAX});
}

void comparison_print_regressions(FILE *stream, const json_t *comparison, const char *prefix)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        print_section(stream, comparison, &sections[i],
                      (struct style){text_heading, text_row, prefix, 0});
    const json_t *providers = json_object_get(comparison, "providers");
    int64_t left_out = 0;
    for (size_t i = 0; i < json_array_size(providers); i++)
        left_out += json_get_integer(json_array_get(providers, i), "only_old");
    if (left_out)
        fprintf(stream, "%sThis run lacks %d of the baseline's cases.\n", prefix, (int)left_out);
    print_line(stream, prefix,
               text_format("%s against %s.", answer_of(comparison).text,
                           json_get_text(json_object_get(comparison, "old"), "file")));
}
