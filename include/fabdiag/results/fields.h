/* fields.h - a struct to and from a JSON object, by a table of its fields.
 * Decoding accepts any JSON, and NULL: a value of the wrong type counts as absent. The struct
 * borrows its texts, lists and maps from the object. */
#ifndef FABDIAG_RESULTS_FIELDS_H
#define FABDIAG_RESULTS_FIELDS_H

#include "fabdiag/util/json.h"

#include <stddef.h>

struct optional_flag {
    bool is_given;
    bool is_true;
};

struct optional_real {
    bool is_given;
    double value;
};

enum json_field_type {
    AS_TEXT,    /* const char *. An absent one reads as "", and is not written back; nor is NULL */
    AS_INTEGER, /* int64_t */
    AS_ENUM,
    AS_FLAG,  /* struct optional_flag */
    AS_REAL,  /* struct optional_real */
    AS_JSON,  /* json_t *, or NULL */
    AS_LABEL, /* like a text, but never written */
};

struct json_field {
    const char *key; /* NULL ends a table */
    size_t offset;
    enum json_field_type type;
    int absent;               /* what an integer or enum then is */
    const char *const *names; /* of an enum */
};

/* The start of a row whose key is the member's name. */
#define JSON_FIELD(record, member, as) #member, offsetof(struct record, member), .type = (as)

void json_fields_decode(const struct json_field *fields, const json_t *object, void *record);
/* A new object, which also has whatever else `original` has. That may be NULL. */
json_t *json_fields_encode(const struct json_field *fields, const json_t *original,
                           const void *record);

#endif
