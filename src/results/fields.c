#include "fabdiag/results/fields.h"

#include "fabdiag/util/text.h"

/* Its address tells an absent text from an empty one. */
static const char no_text[] = "";

static void decode(const struct json_field *field, const json_t *object, void *member)
{
    json_t *value = json_object_get(object, field->key);
    const char *text = json_is_string(value) ? json_string_value(value) : no_text;
    switch (field->type) {
    case AS_TEXT:
    case AS_LABEL:
        *(const char **)member = text;
        break;
    case AS_INTEGER:
        *(int64_t *)member =
            json_is_number(value) ? json_get_integer(object, field->key) : field->absent;
        break;
    case AS_ENUM: {
        int index = text_index(field->names, text);
        *(int *)member = index < 0 ? field->absent : index;
        break;
    }
    case AS_FLAG:
        *(struct optional_flag *)member =
            (struct optional_flag){json_is_boolean(value), json_is_true(value)};
        break;
    case AS_REAL:
        *(struct optional_real *)member =
            (struct optional_real){value != NULL, json_number_value(value)};
        break;
    case AS_JSON:
        *(json_t **)member = value;
        break;
    }
}

void json_fields_decode(const struct json_field *fields, const json_t *object, void *record)
{
    for (const struct json_field *field = fields; field->key; field++)
        decode(field, object, (char *)record + field->offset);
}

union member {
    const char *text;
    int64_t integer;
    int choice;
    struct optional_flag flag;
    struct optional_real real;
    json_t *json;
};

/* NULL if it is absent. */
static json_t *encode(const struct json_field *field, const void *member)
{
    const char *const *text = member;
    const int64_t *integer = member;
    const int *choice = member;
    const struct optional_flag *flag = member;
    const struct optional_real *real = member;
    switch (field->type) {
    case AS_TEXT:
        return *text && *text != no_text ? json_text(*text) : NULL;
    case AS_INTEGER:
        return *integer != field->absent ? json_integer(*integer) : NULL;
    case AS_ENUM:
        return *choice != field->absent ? json_string(field->names[*choice]) : NULL;
    case AS_FLAG:
        return flag->is_given ? json_boolean(flag->is_true) : NULL;
    case AS_REAL:
        return real->is_given ? json_real(real->value) : NULL;
    case AS_JSON:
        return json_incref(*(json_t *const *)member);
    case AS_LABEL:
        break;
    }
    return NULL;
}

/* A field that has not changed keeps its original value, which may be one that the struct cannot
 * hold: a null, or a word of a later version. */
static void put(const struct json_field *field, const json_t *original, const void *member,
                json_t *object)
{
    union member before = {0};
    decode(field, original, &before);
    json_t *old = encode(field, &before);
    json_t *new = encode(field, member);
    if (old == new || json_equal(old, new))
        json_object_set(object, field->key, json_object_get(original, field->key));
    else
        json_object_set(object, field->key, new);
    json_decref(old);
    json_decref(new);
}

static bool has_field(const struct json_field *fields, const char *key)
{
    while (fields->key && !text_equal(fields->key, key))
        fields++;
    return fields->key != NULL;
}

json_t *json_fields_encode(const struct json_field *fields, const json_t *original,
                           const void *record)
{
    json_t *object = json_object();
    for (const struct json_field *field = fields; field->key; field++)
        if (field->type != AS_LABEL)
            put(field, original, (const char *)record + field->offset, object);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)original, key, value)
        if (!has_field(fields, key))
            json_object_set(object, key, value);
    return object;
}
