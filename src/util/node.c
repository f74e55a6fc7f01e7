/* Looking into a parsed document. */
#include "fabdiag/util/document.h"
#include "fabdiag/util/text.h"

#include <ctype.h>
#include <string.h>

const struct node *node_get(const struct node *map, const char *key)
{
    for (size_t i = 0; map && map->kind == NODE_MAP && i < map->count; i++)
        if (text_equal(map->keys[i]->text, key))
            return map->items[i];
    return NULL;
}

size_t node_length(const struct node *node)
{
    if (!node || node->is_empty)
        return 0;
    return node->kind == NODE_LIST ? node->count : 1;
}

const struct node *node_item(const struct node *node, size_t index)
{
    return node->kind == NODE_LIST ? node->items[index] : node;
}

bool node_require(const struct node *node, enum node_kind kind, const char *what,
                  struct error *error)
{
    static const char *const names[] = {
        [NODE_SCALAR] = "a single value",
        [NODE_LIST] = "a list",
        [NODE_MAP] = "a map of keys and values",
    };
    if (node->is_empty)
        return error_at(error, node->position, "%s has no value; it must be %s", what, names[kind]);
    return node->kind == kind || error_at(error, node->position, "%s must be %s, not %s", what,
                                          names[kind], names[node->kind]);
}

/* Inside { }, YAML ends a value at any comma and reads what follows as a key without a value. */
static bool explain_stray_key(const struct node *map, size_t index, struct error *error)
{
    const struct node *key = map->keys[index];
    const char *before = index ? map->items[index - 1]->text : "";
    if (strchr(before, '('))
        return error_at(error, map->items[index - 1]->position,
                        "inside { } an expression with a comma needs quotes: \"%s, %s\"", before,
                        key->text);
    if (*before && isdigit((unsigned char)before[strlen(before) - 1]) &&
        isdigit((unsigned char)*key->text))
        return error_at(error, map->items[index - 1]->position,
                        "'%s,%s' has a comma; write decimals with a point and thousands with '_'",
                        before, key->text);
    if (strchr(key->text, ':'))
        return error_at(error, key->position, "'%s' needs a space after the colon", key->text);
    return true;
}

bool node_check_keys(const struct node *map, const char *const *keys, const char *what,
                     struct error *error)
{
    if (!node_require(map, NODE_MAP, what, error))
        return false;
    for (size_t i = 0; i < map->count; i++) {
        const struct node *key = map->keys[i];
        if (text_index(keys, key->text) >= 0)
            continue;
        if (map->is_flow && map->items[i]->is_empty && !explain_stray_key(map, i, error))
            return false;
        return error_at(error, key->position, "unknown key '%s' in %s%s", key->text, what,
                        text_suggest(key->text, keys).text);
    }
    return true;
}
