/* nic.h - filling in the object that describes one NIC. nics.h lists its fields. */
#ifndef FABDIAG_HOST_NIC_H
#define FABDIAG_HOST_NIC_H

#include "fabdiag/util/json.h"

/* Appends a NIC of which nothing else is known yet. `kind` may be NULL. The result is borrowed. */
json_t *nic_add(json_t *nics, const char *name, const char *kind);

/* These leave the NIC as it is when given NO_COUNT, or a state that is not a word. */
void nic_set_state(json_t *nic, const char *state);
void nic_set_count(json_t *nic, const char *field, int64_t count);
void nic_set_error(json_t *nic, const char *counter, int64_t count);

/* Takes each of the NULL-terminated files as an error counter, named without its folders. */
void nic_read_errors(json_t *nic, const char *folder, const char *const *files);

#endif
