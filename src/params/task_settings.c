#include "fabdiag/params/task_settings.h"

#include "fabdiag/params/settings.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/secrets.h"
#include "fabdiag/util/text.h"

enum {
    MOST_TASKS_NAMED = 8,
    MOST_VALUES_NAMED = 4,
};

struct holder {
    int64_t task;
    json_t *value;
};

json_t *task_settings_describe(void)
{
    json_t *settings = settings_of_environment();
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at)) {
        const char *actual = getenv(json_object_iter_key(at));
        if (actual && !text_equal(actual, json_string_value(json_object_iter_value(at))))
            json_object_iter_set_new(settings, at, json_integer(secret_digest(actual)));
    }
    return settings;
}

/* The "tasks" of the entry with that "value", which is added if it is new. */
static json_t *tasks_with(json_t *entries, json_t *value)
{
    json_t *entry = NULL;
    for (size_t i = 0; (entry = json_array_get(entries, i)); i++)
        if (json_equal(json_object_get(entry, "value"), value))
            return json_object_get(entry, "tasks");
    entry = json_pack("{sO}", "value", value);
    json_array_append_new(entries, entry);
    return json_child_array(entry, "tasks");
}

void task_settings_add(json_t *variants, uint32_t task, json_t *settings)
{
    if (settings)
        json_array_append_new(tasks_with(variants, settings), json_integer(task));
}

static int by_task(const void *left, const void *right)
{
    const struct holder *a = left;
    const struct holder *b = right;
    return (a->task > b->task) - (a->task < b->task);
}

/* Each value of the variable with its tasks, in the order of their numbers. */
static json_t *values_of(const json_t *variants, const char *name)
{
    ARRAY(struct holder) holders = {0};
    const json_t *variant = NULL;
    for (size_t i = 0; (variant = json_array_get(variants, i)); i++) {
        const json_t *tasks = json_object_get(variant, "tasks");
        json_t *value = json_object_get(json_object_get(variant, "value"), name);
        for (size_t k = 0; k < json_array_size(tasks); k++)
            ARRAY_PUSH(holders, (struct holder){json_integer_value(json_array_get(tasks, k)),
                                                value ? value : json_null()});
    }
    if (holders.count)
        qsort(holders.items, holders.count, sizeof *holders.items, by_task);
    json_t *values = json_array();
    ARRAY_EACH(holder, holders)
        json_array_append_new(tasks_with(values, holder->value), json_integer(holder->task));
    free(holders.items);
    return values;
}

static struct phrase tasks_have(const json_t *tasks)
{
    size_t count = json_array_size(tasks);
    struct phrase text = phrase("task%s ", count == 1 ? "" : "s");
    for (size_t i = 0; i < SMALLER(count, MOST_TASKS_NAMED); i++)
        text_append(text.text, sizeof text.text, "%s%lld", i ? "," : "",
                    (long long)json_integer_value(json_array_get(tasks, i)));
    if (count > MOST_TASKS_NAMED)
        text_append(text.text, sizeof text.text, " and %zu more", count - MOST_TASKS_NAMED);
    text_append(text.text, sizeof text.text, count == 1 ? " has" : " have");
    return text;
}

static json_t *describe_difference(const json_t *values, const char *name, const char *host)
{
    char message[1024] = "";
    size_t secrets = 0;
    size_t count = json_array_size(values);
    for (size_t i = 0; i < SMALLER(count, MOST_VALUES_NAMED); i++) {
        const json_t *entry = json_array_get(values, i);
        const json_t *value = json_object_get(entry, "value");
        struct phrase what = json_is_string(value) ? phrase("%s=%s", name, json_string_value(value))
                             : json_is_null(value) ? phrase("no %s", name)
                             : secrets++           ? phrase("another %s", name)
                                                   : phrase("one %s", name);
        text_append(message, sizeof message, "%s%s %s",
                    i == 1 ? ", but "
                    : i    ? ", "
                           : "",
                    tasks_have(json_object_get(entry, "tasks")).text, what.text);
    }
    if (count > MOST_VALUES_NAMED)
        text_append(message, sizeof message, ", and so on for %zu values", count);
    char *located = text_format("on %s, %s", host, message);
    json_t *difference =
        json_pack("{sssos[o]soso}", "kind", "setting", "name", json_text(name), "hosts",
                  json_text(host), "tasks", json_text(message), "message", json_text(located));
    free(located);
    return difference;
}

json_t *task_settings_compare(const json_t *variants, const char *host)
{
    json_t *differences = json_array();
    json_t *all = json_object();
    for (size_t i = 0; i < json_array_size(variants); i++)
        json_object_update(all, json_object_get(json_array_get(variants, i), "value"));
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach(all, name, unused) {
        json_t *values = values_of(variants, name);
        if (json_array_size(values) > 1)
            json_array_append_new(differences, describe_difference(values, name, host));
        json_decref(values);
    }
    json_decref(all);
    return differences;
}
