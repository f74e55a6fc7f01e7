/* The whole explanation of the selected case. */
#include "view.h"

#include "fabdiag/results/explanation.h"

enum {
    LABEL_WIDTH = 13
};

static void say(void *sheet, const char *label, const char *text)
{
    if (*text)
        sheet_paragraph(sheet, LABEL_WIDTH, label, STYLE_PLAIN, text);
}

/* Its summary comes with the end of the run. */
static void explain_defect(const struct snapshot *snapshot, const json_t *result,
                           struct sheet *sheet)
{
    const json_t *defects = json_object_get(snapshot->ending, "defects");
    say(sheet, "defect", json_get_text(result, "defect"));
    for (size_t i = 0; i < json_array_size(defects); i++)
        if (text_equal(json_get_text(json_array_get(defects, i), "id"),
                       json_get_text(result, "defect")))
            say(sheet, "", json_get_text(json_array_get(defects, i), "summary"));
}

static void list_findings(json_t *result, struct sheet *sheet)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(result, "measures"), key, value)
        if (*explain_measures(value).text)
            say(sheet, "measured", phrase("%s: %s", key, explain_measures(value).text).text);
    json_object_foreach(json_object_get(result, "observed"), key, value)
        if (json_is_string(value))
            say(sheet, "observed", phrase("%s: %s", key, json_string_value(value)).text);
}

void case_draw(struct view *view, struct sheet *sheet)
{
    const struct snapshot_case *entry = snapshot_case(&view->snapshot, view->selected_case);
    if (!entry)
        return;
    enum verdict verdict = snapshot_verdict(entry);
    sheet_paragraph(
        sheet, LABEL_WIDTH, "case", STYLE_BOLD,
        phrase("%s on %s", json_get_text(entry->plan, "id"), json_get_text(entry->plan, "provider"))
            .text);
    sheet_paragraph(sheet, LABEL_WIDTH, "verdict", verdict_style(verdict),
                    entry->result ? json_get_text(entry->result, "verdict") : "none yet");
    say(sheet, "", explain_disturbance(entry->result).text);
    say(sheet, "about", json_get_text(entry->result, "about"));
    explain_defect(&view->snapshot, entry->result, sheet);
    if (verdict == VERDICT_FAIL || verdict == VERDICT_KNOWN)
        explain_failure(entry->result, (struct explanation_sink){say, sheet, SIZE_MAX});
    else
        say(sheet, "because", json_get_text(entry->result, "message"));
    list_findings(entry->result, sheet);
}
