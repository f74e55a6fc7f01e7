/* secrets.h - values that stay out of whatever is made to be shared. */
#ifndef FABDIAG_UTIL_SECRETS_H
#define FABDIAG_UTIL_SECRETS_H

#include "fabdiag/util/json.h"

#define SECRET_PLACEHOLDER "(hidden)"

/* Whether a variable of that name holds a job's key or a credential, as FI_PSM2_UUID does. */
bool secret_is_variable(const char *name);
/* The value, or the placeholder for that of a secret variable. */
const char *secret_shown_value(const char *name, const char *value);
/* Enough to tell whether two tasks have the same value. */
uint32_t secret_digest(const char *value);
/* Variables are objects from name to text. This is a copy with placeholders, also where another
 * variable has a secret one's value. */
json_t *secrets_hidden(const json_t *variables);
/* Replaces their secret values wherever an array of lines quotes them, as providers' logs do. */
void secrets_hide_in_lines(json_t *lines, const json_t *variables);

#endif
