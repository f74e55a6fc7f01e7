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
static void explain_defect(const struct snapshot *snapshot, const struct result *result,
                           struct sheet *sheet)
{
    const json_t *defects = results_decode(snapshot->ending).defects;
    say(sheet, "defect", result->defect);
    for (size_t i = 0; i < json_array_size(defects); i++) {
        struct defect_tally defect = defect_tally_decode(json_array_get(defects, i));
        if (text_equal(defect.id, result->defect))
            say(sheet, "", defect.summary);
    }
}

static void list_findings(const struct result *result, struct sheet *sheet)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(result->measures, key, value)
        if (*explain_measures(value).text)
            say(sheet, "measured", phrase("%s: %s", key, explain_measures(value).text).text);
    json_object_foreach(result->observed, key, value)
        if (json_is_string(value))
            say(sheet, "observed", phrase("%s: %s", key, json_string_value(value)).text);
}

void case_draw(struct view *view, struct sheet *sheet)
{
    const struct snapshot_case *entry = snapshot_case(&view->snapshot, view->selected_case);
    if (!entry)
        return;
    struct result result = result_decode(entry->result);
    sheet_paragraph(sheet, LABEL_WIDTH, "case", STYLE_BOLD,
                    phrase("%s on %s", entry->id, entry->provider).text);
    sheet_paragraph(sheet, LABEL_WIDTH, "verdict", verdict_style(entry->verdict),
                    entry->result ? result.verdict_name : "none yet");
    say(sheet, "", explain_disturbance(&result).text);
    say(sheet, "about", result.about);
    explain_defect(&view->snapshot, &result, sheet);
    if (result_has_failed(&result))
        explain_failure(&result, (struct explanation_sink){say, sheet, SIZE_MAX});
    else
        say(sheet, "because", result.message);
    list_findings(&result, sheet);
}
