/* json.h - shorthands over Jansson. Getters accept NULL and missing keys. */
#ifndef FABDIAG_UTIL_JSON_H
#define FABDIAG_UTIL_JSON_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Like json_string, but bytes that are not UTF-8, as a provider may log, become '?'. */
json_t *json_text(const char *text);

void json_set_text(json_t *object, const char *key, const char *text);
void json_set_integer(json_t *object, const char *key, int64_t value);
void json_set_real(json_t *object, const char *key, double value);

/* An absent one counts as 0. The sum wraps round. */
void json_add_integer(json_t *object, const char *key, int64_t amount);

const char *json_item_text(const json_t *array, size_t index);    /* "" if absent */
const char *json_get_text(const json_t *object, const char *key); /* "" if absent */
int64_t json_get_integer(const json_t *object, const char *key);  /* 0 if absent */
double json_get_real(const json_t *object, const char *key);
bool json_get_flag(const json_t *object, const char *key);

/* The object or array under the key, created if absent. Borrowed. */
json_t *json_child_object(json_t *object, const char *key);
json_t *json_child_array(json_t *object, const char *key);

bool json_has_text(const json_t *array, const char *text);
/* These treat the array as a set. The first takes over the value. */
void json_add_unique(json_t *array, json_t *value);
void json_add_text(json_t *array, const char *text);
/* The array's strings in one; the caller frees it. */
char *json_join(const json_t *array, const char *separator);
/* The same as a short JSON string, with commas and sorted, so that a set always reads the same. */
json_t *json_join_sorted(const json_t *words);

#endif
