/* Prints the JSON Schema of scenarios, from the tables that the loader uses. To renew the shipped
 * one: build/t/tools/schema >data/scenario.schema.json
 *
 * It is for editors, which complete and underline by it. Any value may be an expression, so only
 * `fabdiag lint` can judge values. */
#include "fabdiag/providers/providers.h"
#include "fabdiag/scenario/keys.h"
#include "fabdiag/util/json.h"
#include "fabdiag/util/text.h"

static json_t *reference(const char *name)
{
    return json_pack("{ss+}", "$ref", "#/definitions/", name);
}

static json_t *either(json_t *one, json_t *other)
{
    return json_pack("{s[oo]}", "anyOf", one, other);
}

static json_t *list_of(json_t *item)
{
    return json_pack("{ssso}", "type", "array", "items", item);
}

/* Where a list is wanted, one value stands for a list of one. */
static json_t *one_or_more(json_t *item)
{
    return either(item, list_of(json_incref(item)));
}

static json_t *closed_map(json_t *properties)
{
    return json_pack("{sssosb}", "type", "object", "properties", properties, "additionalProperties",
                     false);
}

static json_t *word_of(const char *const *words)
{
    json_t *choices = json_array();
    for (; *words; words++) {
        json_add_text(choices, *words);
        /* Editors that read YAML 1.1 take these two for flags. */
        if (text_equal(*words, "on") || text_equal(*words, "off"))
            json_array_append_new(choices, json_boolean(text_equal(*words, "on")));
    }
    return either(json_pack("{so}", "enum", choices), reference("variable"));
}

static json_t *schema_of(struct field_spec spec)
{
    switch (spec.type) {
    case TYPE_WORD:
        return word_of(spec.words);
    case TYPE_WORDS:
        return one_or_more(word_of(spec.words));
    case TYPE_FLAG:
        return reference("flag");
    case TYPE_RANK_PAIR:
    case TYPE_REFERENCES:
    case TYPE_EXPECTATION:
        return reference("values");
    case TYPE_STEPS:
        return text_equal(spec.name, "branches") ? list_of(reference("steps")) : reference("steps");
    default:
        return reference("value");
    }
}

static json_t *schema_of_step(const struct step_spec *spec)
{
    json_t *fields = json_object();
    json_t *map = closed_map(fields);
    for (const enum field *field = spec->required; *field; field++) {
        json_object_set_new(fields, field_specs[*field].name, schema_of(field_specs[*field]));
        json_add_text(json_child_array(map, "required"), field_specs[*field].name);
    }
    for (const enum field *field = spec->optional; *field; field++)
        json_object_set_new(fields, field_specs[*field].name, schema_of(field_specs[*field]));
    if (!spec->short_form)
        return map;
    return either(map, schema_of(field_specs[spec->short_form]));
}

static json_t *definitions(void)
{
    json_t *steps = json_pack("{so}", "when", reference("value"));
    for (int kind = 0; kind < STEP_KIND_COUNT; kind++)
        json_object_set_new(steps, step_specs[kind].name, schema_of_step(&step_specs[kind]));
    return json_pack("{s{s[sss]}sos{ssss}sososo}", "value", "type", "string", "number", "boolean",
                     "values", one_or_more(reference("value")), "variable", "type", "string",
                     "pattern", "^\\$", "flag",
                     either(json_pack("{ss}", "type", "boolean"), reference("value")), "steps",
                     one_or_more(reference("step")), "step", closed_map(steps));
}

static json_t *section_of(json_t *keys, const char *name)
{
    if (!json_object_get(json_object_get(keys, name), "properties"))
        json_object_set_new(keys, name, closed_map(json_object()));
    return json_object_get(json_object_get(keys, name), "properties");
}

int main(void)
{
    json_t *keys = json_object();
    for (const char *const *key = scenario_keys; *key; key++)
        json_object_set_new(keys, *key, reference("values"));
    for (const struct key_spec *spec = key_specs; spec < key_specs + KEY_COUNT; spec++)
        json_object_set_new(spec->section ? section_of(keys, spec->section) : keys,
                            spec->field.name, schema_of(spec->field));
    for (int setting = 0; setting < SETTING_COUNT; setting++)
        json_object_set_new(section_of(keys, "tune"), setting_names[setting],
                            schema_of(key_of_setting(setting)));
    json_object_set_new(keys, "matrix", json_pack("{ss}", "type", "object"));
    json_object_set_new(
        keys, "env",
        json_pack("{ssso}", "type", "object", "additionalProperties", reference("value")));
    json_object_set_new(keys, "steps", reference("steps"));

    json_t *schema =
        json_pack("{sssss[s]}", "$schema", "http://json-schema.org/draft-07/schema#", "title",
                  "A fabdiag scenario; see fabdiag-scenario(5)", "required", "steps");
    json_object_update_new(schema, closed_map(keys));
    json_object_set_new(schema, "definitions", definitions());
    json_dumpf(schema, stdout, JSON_INDENT(1));
    putchar('\n');
    json_decref(schema);
    return 0;
}
