#include "translation.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Without a text, it removes what an earlier report has left under that name. */
static bool put_file(const char *folder, const char *name, const char *text, struct error *error)
{
    char *path = text_format("%s/%s", folder, name);
    bool ok = text ? file_replace(path, text, error)
                   : unlink(path) == 0 || errno == ENOENT ||
                         error_set(error, "cannot remove %s: %s", path, strerror(errno));
    free(path);
    return ok;
}

bool export_write(const struct bug *bug, const char *folder, struct refusals *refusals,
                  struct error *error)
{
    char *program = program_text(bug, refusals, error);
    if (!program && !refusals->all.count)
        return false;
    char *scenario = document_text(bug->point->scenario->file->source);
    char *summary = summary_text(bug, refusals);
    /* The summary comes last, since it speaks of the others. */
    bool ok = (file_make_folder(folder, 0777) ||
               error_set(error, "cannot create %s: %s", folder, strerror(errno))) &&
              put_file(folder, EXPORT_SCENARIO, scenario, error) &&
              put_file(folder, EXPORT_PROGRAM, program, error) &&
              put_file(folder, EXPORT_SUMMARY, summary, error);
    free(summary);
    free(scenario);
    free(program);
    return ok;
}
