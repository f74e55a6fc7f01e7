#include "finder.h"

#include "fabdiag/util/file.h"
#include "fabdiag/util/text.h"
#include <errno.h>
#include <fts.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static size_t extension_length(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && (!strcasecmp(dot, ".yaml") || !strcasecmp(dot, ".yml")) ? strlen(dot) : 0;
}

static void add_file(struct finder *finder, const char *path)
{
    char *real = realpath(path, NULL);
    size_t root = finder->library ? strlen(finder->library) : 0;
    bool in_library = root && real && text_starts_with(real, finder->library) && real[root] == '/';
    const char *name = in_library ? real + root + 1 : basename(path);
    const char *identity = in_library ? real : path;
    finder->seen = finder->seen ? finder->seen : json_object();
    if (!json_object_get(finder->seen, identity))
        ARRAY_PUSH(finder->files,
                   (struct found_file){
                       text_copy(path),
                       text_format("%.*s", (int)(strlen(name) - extension_length(name)), name),
                       in_library});
    json_object_set_new_nocheck(finder->seen, identity, json_true());
    free(real);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool add_folder(struct finder *finder, const char *path, struct error *error)
{
    char *roots[] = {text_copy(path), NULL};
    FTS *walk = allocated(fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name));
    bool ok = true;
    size_t found = 0;
    for (FTSENT *entry; ok && (entry = fts_read(walk));) {
        if (entry->fts_level > 0 && entry->fts_name[0] == '.') {
            fts_set(walk, entry, FTS_SKIP); /* hidden, such as an editor's or macOS's side files */
        } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
            ok =
                error_set(error, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
        } else if (entry->fts_info == FTS_F && extension_length(entry->fts_name)) {
            add_file(finder, entry->fts_path);
            found++;
        }
    }
    fts_close(walk);
    free(roots[0]);
    return ok && (found || error_set(error, "there is no .yaml file in %s", path));
}

static bool add_path(struct finder *finder, const char *path, struct error *error)
{
    if (file_is_directory(path))
        return add_folder(finder, path, error);
    add_file(finder, path);
    return true;
}

static bool refuse_target(const struct finder *finder, const char *target, struct error *error)
{
    struct finder library = {.library = finder->library ? text_copy(finder->library) : NULL};
    struct suggestion suggestion = {.wrong = target};
    struct arena folders = {0};
    finder_add(&library, NULL, error);
    ARRAY_EACH(file, library.files) {
        char *folder = arena_copy(&folders, file->name);
        folder[strcspn(folder, "/")] = '\0';
        suggestion_offer(&suggestion, folder);
        suggestion_offer(&suggestion, file->name);
    }
    error_describe(error, NULL, "'%s' is no file, folder or library scenario%s%s", target,
                   suggestion_text(&suggestion).text,
                   strchr(target, '[') ? "; select one case with --case" : "");
    arena_free(&folders);
    finder_clear(&library);
    return false;
}

bool finder_add(struct finder *finder, const char *target, struct error *error)
{
    if (!target)
        return finder->library
                   ? add_folder(finder, finder->library, error)
                   : error_set(error, "the scenario library is not beside this program");
    if (access(target, F_OK) == 0 || errno == EACCES)
        return add_path(finder, target, error);
    static const char *const extensions[] = {".yaml", ""};
    for (size_t i = 0; finder->library && *target && i < COUNT_OF(extensions); i++) {
        char *path = text_format("%s/%s%s", finder->library, target, extensions[i]);
        bool exists = access(path, F_OK) == 0;
        bool ok = exists && add_path(finder, path, error);
        free(path);
        if (exists)
            return ok;
    }
    return refuse_target(finder, target, error);
}

void finder_clear(struct finder *finder)
{
    ARRAY_EACH(file, finder->files) {
        free(file->path);
        free(file->name);
    }
    free(finder->files.items);
    free(finder->library);
    json_decref(finder->seen);
}
