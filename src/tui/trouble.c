/* Says in words which ranks are in trouble, and whom they wait for. */
#include "view.h"

#include <inttypes.h>

enum {
    MOST_PRINTED = 64
};

struct phrase rank_label(const struct snapshot *snapshot, struct rank_key key)
{
    const struct snapshot_case *entry = snapshot_case(snapshot, key.case_number);
    return entry && json_get_integer(entry->start, "groups") > 1
               ? phrase("%" PRId64 ":%" PRId64, key.group, key.rank)
               : phrase("%" PRId64, key.rank);
}

enum style state_style(enum row_state state)
{
    return state_is_trouble(state)  ? STYLE_BAD
           : state <= STATE_CLOSED  ? STYLE_WARNING
           : state == STATE_RUNNING ? STYLE_GOOD
           : state == STATE_ENDED   ? STYLE_FAINT
                                    : STYLE_PLAIN;
}

static struct phrase name_rank(const struct snapshot *snapshot, const json_t *row)
{
    return phrase("rank %s (%s)", rank_label(snapshot, row_key(row)).text, row_text(row, ROW_HOST));
}

static const json_t *find_awaited(const struct snapshot *snapshot, const json_t *row)
{
    struct rank_key key = row_key(row);
    const json_t *rows = snapshot_rows(snapshot);
    key.rank = row_integer(row, ROW_WAITS_ON);
    for (size_t i = 0; row_has(row, ROW_WAITS_ON) && i < json_array_size(rows); i++)
        if (!rank_key_compare(key, row_key(json_array_get(rows, i))))
            return json_array_get(rows, i);
    return NULL;
}

static struct phrase condition_text(const json_t *row)
{
    bool is_in_call = row_has(row, ROW_CALL);
    switch (row_state(row)) {
    case STATE_CRASHED:
        return is_in_call ? phrase("has crashed in %s", row_text(row, ROW_CALL))
                          : phrase("has crashed");
    case STATE_STUCK:
        return is_in_call ? phrase("is stuck in %s for %s", row_text(row, ROW_CALL),
                                   figure_age((double)row_integer(row, ROW_CALL_MS)).text)
                          : phrase("is stuck");
    case STATE_SILENT:
        return phrase("is silent: its agent does not answer");
    case STATE_KILLED:
        return phrase("was killed");
    case STATE_ENDED:
        return phrase("has ended");
    default:
        return phrase("is %s", row_text(row, ROW_STATE));
    }
}

struct phrase trouble_text(const struct snapshot *snapshot, const json_t *row)
{
    if (!state_is_trouble(row_state(row)))
        return (struct phrase){""};
    struct phrase text = name_rank(snapshot, row);
    const json_t *awaited = find_awaited(snapshot, row);
    bool waits = row_has(row, ROW_WAITS_FOR);
    if (row_state(row) != STATE_STALLED || !waits)
        text_append(text.text, sizeof text.text, " %s%s", condition_text(row).text,
                    waits ? " and" : "");
    if (waits)
        text_append(text.text, sizeof text.text, " has waited %s for its %s",
                    figure_age((double)row_integer(row, ROW_WAITED_MS)).text,
                    row_text(row, ROW_WAITS_FOR));
    if (awaited && awaited != row)
        text_append(text.text, sizeof text.text, "; %s %s", name_rank(snapshot, awaited).text,
                    condition_text(awaited).text);
    return text;
}

/* The worst first, and of those the one that has waited longest, which is nearest to the cause. */
static int by_gravity(const void *left, const void *right)
{
    const json_t *a = *(const json_t *const *)left;
    const json_t *b = *(const json_t *const *)right;
    if (row_state(a) != row_state(b))
        return COMPARE(row_state(a), row_state(b));
    /* In whole seconds, or ranks that stalled together would change places at every sample. */
    int order = COMPARE(row_integer(b, ROW_WAITED_MS) / 1000, row_integer(a, ROW_WAITED_MS) / 1000);
    return order ? order : rank_key_compare(row_key(a), row_key(b));
}

/* Returns how many fitted into so many lines. */
static size_t write_sentences(const struct snapshot *snapshot, const json_t *const *rows,
                              size_t count, struct sheet *sheet, int most_lines)
{
    for (size_t i = 0; i < count; i++) {
        struct sheet before = *sheet;
        sheet_paragraph(sheet, 2, "!", STYLE_BAD, trouble_text(snapshot, rows[i]).text);
        if (i && sheet->lines > most_lines) {
            *sheet = before;
            return i;
        }
    }
    return count;
}

void trouble_draw(const struct view *view, struct sheet *sheet)
{
    const json_t *rows = snapshot_rows(&view->snapshot);
    ARRAY(const json_t *) troubled = {0};
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (state_is_trouble(row_state(json_array_get(rows, i))))
            ARRAY_PUSH(troubled, json_array_get(rows, i));
    if (!troubled.count)
        return;
    qsort(troubled.items, troubled.count, sizeof *troubled.items, by_gravity);
    int spare = sheet->height - (int)view->ranks.count - 2;
    struct sheet dry_run = {.canvas = sheet->canvas};
    size_t shown =
        write_sentences(&view->snapshot, troubled.items, troubled.count, &dry_run,
                        view->is_plain ? MOST_PRINTED : LARGER(spare, sheet->height / 3));
    double more =
        LARGER(snapshot_total(&view->snapshot, "troubled"), (double)troubled.count) - (double)shown;
    int height = dry_run.lines + (more > 0);
    /* Right below the table, where that is short. */
    sheet->height = SMALLER(sheet->height, (int)view->ranks.count + 1 + height);
    struct sheet section = sheet_cut_bottom(sheet, height);
    write_sentences(&view->snapshot, troubled.items, shown, &section, INT32_MAX);
    if (more > 0)
        sheet_line(&section, STYLE_BAD, phrase("  and %.0f more in trouble", more).text);
    free(troubled.items);
}
