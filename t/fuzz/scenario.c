/* Any file is either a scenario whose cases can be checked, or an error with a place. */
#include "fuzz.h"

#include "fabdiag/scenario/survey.h"

#include <string.h>

enum {
    MOST_CASES = 4
};

static bool check_cases(const struct scenario *scenario, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < SMALLER(scenario->case_count, MOST_CASES); i++) {
        struct scenario_case point;
        struct survey survey;
        scenario_case_init(&point, scenario, i ? scenario->case_count - i : 0);
        ok = survey_check(&point, &survey, error);
        survey_clear(&survey);
        scenario_case_clear(&point);
    }
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = {.located = false};
    struct scenario_file *file =
        scenario_file_parse("file", "name", (struct bytes){(char *)data, size}, NULL, &error);
    bool ok = file != NULL;
    for (size_t i = 0; ok && i < file->count; i++)
        ok = check_cases(&file->scenarios[i], &error);
    PROMISE(ok || (error.located && text_starts_with(error.text, "file:")));
    if (file)
        free(document_text(file->source));
    scenario_file_free(file);
    return 0;
}
