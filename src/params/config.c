#include "config.h"

#include "fabdiag/util/document.h"

#include <string.h>
#include <unistd.h>

#define SITE_FILE "/etc/fabdiag/config.yaml"

struct reader {
    struct params *params;
    int lines[PARAM_COUNT]; /* where this file has set each */
    struct error *error;
};

static bool take_value(struct reader *reader, const char *name, const struct node *key,
                       const struct node *value)
{
    struct error *error = reader->error;
    enum param param = PARAM_COUNT;
    if (!params_find(name, &param, error))
        return error_at(error, key->position, "%s", error->text);
    if (reader->lines[param])
        return error_at(error, key->position, "%s is already set on line %d", name,
                        reader->lines[param]);
    reader->lines[param] = key->position.line;
    if (!node_require(value, NODE_SCALAR, name, error))
        return false;
    if (!params_set(reader->params, param, value->text, "this file", error))
        return error_at(error, value->position, "%s", error->text);
    struct param_value *stored = &reader->params->values[param];
    TEXT_SET(stored->source, phrase("%s:%d", key->position.file, key->position.line).text);
    stored->is_ambient = true;
    return true;
}

static bool is_section(const char *name)
{
    for (int param = 0; param < PARAM_COUNT; param++)
        if (text_starts_with(param_specs[param].name, phrase("%s.", name).text))
            return true;
    return false;
}

static bool take_map(struct reader *reader, const char *prefix, const struct node *map)
{
    for (size_t i = 0; i < map->count; i++) {
        struct phrase name = phrase("%s%s%s", prefix, *prefix ? "." : "", map->keys[i]->text);
        if (map->items[i]->is_empty && is_section(name.text))
            continue; /* all below it is commented out */
        if (!(map->items[i]->kind == NODE_MAP
                  ? take_map(reader, name.text, map->items[i])
                  : take_value(reader, name.text, map->keys[i], map->items[i])))
            return false;
    }
    return true;
}

static bool load_file(struct params *params, const char *path, struct error *error)
{
    struct bytes source;
    if (!file_read(path, DOCUMENT_MAX_BYTES, &source, error))
        return false;
    struct arena arena = {0};
    struct reader reader = {params, .error = error};
    const struct node *documents = document_parse(&arena, path, source, error);
    bool ok = documents != NULL;
    for (size_t i = 0; ok && i < documents->count; i++)
        ok = (documents->items[i]->kind == NODE_MAP ||
              error_at(error, documents->items[i]->position,
                       "a config file has lines such as 'deadline.wait: 10s', with a colon and a "
                       "space")) &&
             take_map(&reader, "", documents->items[i]);
    arena_free(&arena);
    free(source.data);
    return ok;
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void add_path(json_t *paths, const char *path)
{
    json_array_append_new(paths, json_string_nocheck(path));
}

json_t *params_config_files(const char *named_path)
{
    const char *folder = variable("XDG_CONFIG_HOME");
    const char *home = variable("HOME");
    char *own = text_format("%s%s/fabdiag/config.yaml",
                            folder ? folder
                            : home ? home
                                   : "",
                            folder ? "" : "/.config");
    json_t *paths = json_array();
    named_path = named_path ? named_path : variable("FABDIAG_CONFIG");
    if (access(SITE_FILE, F_OK) == 0)
        add_path(paths, SITE_FILE);
    if (access(own, F_OK) == 0)
        add_path(paths, own);
    if (named_path)
        add_path(paths, named_path);
    free(own);
    return paths;
}

bool config_load(struct params *params, const char *named_path, struct error *error)
{
    json_t *paths = params_config_files(named_path);
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(paths); i++)
        ok = load_file(params, json_item_text(paths, i), error);
    json_decref(paths);
    return ok;
}
