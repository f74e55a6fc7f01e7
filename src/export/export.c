#include "translation.h"

#include "fabdiag/scenario/shown_source.h"
#include "fabdiag/util/authorship.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Without a text, it removes what an earlier report has left under that name. */
static bool put_file(const char *folder, const char *name, const char *text, struct error *error)
{
    char *path = text_format("%s/%s", folder, name);
    bool ok = text ? authorship_write(path, text, error)
                   : unlink(path) == 0 || errno == ENOENT ||
                         error_set(error, "cannot remove %s: %s", path, strerror(errno));
    free(path);
    return ok;
}

/* Then the scenario needs no copy, and its file stays whose it is. */
static bool has_scenario_already(const struct scenario_case *point, const char *folder)
{
    char *path = text_format("%s/" EXPORT_SCENARIO, folder);
    bool is_there = file_is_same_regular(path, point->scenario->file->path);
    free(path);
    return is_there;
}

static bool is_selected(const struct selection *selection, const char *path)
{
    ARRAY_EACH(file, selection->files)
        if (file_is_same_regular(path, (*file)->path))
            return true;
    return false;
}

static bool check_file(const struct selection *selection, const char *folder, const char *name,
                       struct error *error)
{
    char *path = text_format("%s/%s", folder, name);
    const char *obstacle = is_selected(selection, path) ? "is an input of this command"
                           : authorship_is_users(path)  ? "is not as an earlier report left it"
                                                        : NULL;
    if (obstacle)
        error_describe(error, NULL, "the report would overwrite %s, which %s; choose another --out",
                       path, obstacle);
    free(path);
    return !obstacle;
}

bool export_check_folder(const struct selection *selection, const struct scenario_case *point,
                         const char *folder, struct error *error)
{
    return (has_scenario_already(point, folder) ||
            check_file(selection, folder, EXPORT_SCENARIO, error)) &&
           check_file(selection, folder, EXPORT_PROGRAM, error) &&
           check_file(selection, folder, EXPORT_SUMMARY, error);
}

bool export_write(const struct bug *bug, const char *folder, struct refusals *refusals,
                  struct error *error)
{
    char *program = program_text(bug, refusals, error);
    if (!program && !refusals->all.count)
        return false;
    char *scenario = scenario_shown_source(bug->point->scenario->file);
    char *summary = summary_text(bug, refusals);
    /* The summary comes last, since it speaks of the others. */
    bool ok = (file_make_folder(folder, 0777) ||
               error_set(error, "cannot create %s: %s", folder, strerror(errno))) &&
              (has_scenario_already(bug->point, folder) ||
               put_file(folder, EXPORT_SCENARIO, scenario, error)) &&
              put_file(folder, EXPORT_PROGRAM, program, error) &&
              put_file(folder, EXPORT_SUMMARY, summary, error);
    free(summary);
    free(scenario);
    free(program);
    return ok;
}
