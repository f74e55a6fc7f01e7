#include "fabdiag/results/change.h"

const char *const change_kind_names[] = {
    "setting", "threshold", "observed", "faster",  "slower",   "fixed", "passing", "skipped",
    "failing", "failure",   "flaky",    "missing", "vanished", "check", "suspect", NULL};

static const struct json_field change_fields[] = {
    {JSON_FIELD(change, kind, AS_ENUM), CHANGE_NONE, change_kind_names},
    {JSON_FIELD(change, regression, AS_FLAG)},
    {JSON_FIELD(change, id, AS_TEXT)},
    {JSON_FIELD(change, provider, AS_TEXT)},
    {JSON_FIELD(change, old, AS_TEXT)},
    {JSON_FIELD(change, new, AS_TEXT)},
    {JSON_FIELD(change, unchecked, AS_FLAG)},
    {JSON_FIELD(change, name, AS_TEXT)},
    {JSON_FIELD(change, message, AS_TEXT)},
    {JSON_FIELD(change, defect, AS_TEXT)},
    {0},
};

struct change change_decode(const json_t *json)
{
    struct change change = {0};
    json_fields_decode(change_fields, json, &change);
    return change;
}

json_t *change_encode(const struct change *change)
{
    return json_fields_encode(change_fields, NULL, change);
}
