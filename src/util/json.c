#include "fabdiag/util/json.h"

#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"
#include <string.h>

json_t *json_text(const char *text)
{
    json_t *value = json_string(text);
    if (value)
        return value;
    char *plain = text_copy(text);
    for (char *at = plain; *at; at++)
        if ((unsigned char)*at >= 0x80)
            *at = '?';
    value = json_string(plain);
    free(plain);
    return value;
}

void json_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_text(text));
}

void json_set_integer(json_t *object, const char *key, int64_t value)
{
    json_object_set_new(object, key, json_integer(value));
}

void json_set_real(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, json_real(value));
}

void json_add_integer(json_t *object, const char *key, int64_t amount)
{
    json_set_integer(object, key,
                     (int64_t)((uint64_t)json_get_integer(object, key) + (uint64_t)amount));
}

const char *json_item_text(const json_t *array, size_t index)
{
    const char *text = json_string_value(json_array_get(array, index));
    return text ? text : "";
}

const char *json_get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

int64_t json_get_integer(const json_t *object, const char *key)
{
    /* Other programs may write 1 back as 1.0. */
    const json_t *value = json_object_get(object, key);
    double real = json_real_value(value);
    return real > -0x1p63 && real < 0x1p63 && json_is_real(value) ? (int64_t)real
                                                                  : json_integer_value(value);
}

double json_get_real(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

bool json_get_flag(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_true(value);
}

static json_t *child(json_t *object, const char *key, json_t *(*create)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, create());
    return json_object_get(object, key);
}

json_t *json_child_object(json_t *object, const char *key)
{
    return child(object, key, json_object);
}

json_t *json_child_array(json_t *object, const char *key)
{
    return child(object, key, json_array);
}

bool json_has_text(const json_t *array, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (text_equal(json_string_value(json_array_get(array, i)), text))
            return true;
    return false;
}

void json_add_unique(json_t *array, json_t *value)
{
    size_t index = 0;
    while (index < json_array_size(array) && !json_equal(json_array_get(array, index), value))
        index++;
    if (index == json_array_size(array))
        json_array_append(array, value);
    json_decref(value);
}

void json_add_text(json_t *array, const char *text)
{
    json_add_unique(array, json_text(text));
}

char *json_join(const json_t *array, const char *separator)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = memory_stream(&text, &size);
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *item = json_string_value(json_array_get(array, i));
        fprintf(stream, "%s%s", i ? separator : "", item ? item : "");
    }
    fclose(stream);
    return text;
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

json_t *json_join_sorted(const json_t *words)
{
    size_t count = json_array_size(words);
    const char **sorted = allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = json_string_value(json_array_get(words, i));
    qsort(sorted, count, sizeof *sorted, by_text);
    char text[512] = "";
    for (size_t i = 0; i < count; i++)
        text_append(text, sizeof text, "%s%s", i ? "," : "", sorted[i]);
    free(sorted);
    return json_text(text);
}
