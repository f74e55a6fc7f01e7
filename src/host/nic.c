#include "nic.h"

#include "sysfs.h"

#include <ctype.h>
#include <string.h>

static const char *const readings[] = {
    "state", "bits_per_s", "rx_bytes", "tx_bytes", "rx_packets", "tx_packets",
};

json_t *nic_add(json_t *nics, const char *name, const char *kind)
{
    json_t *nic = allocated(json_object());
    json_set_text(nic, "name", name);
    json_object_set_new(nic, "kind", kind ? json_text(kind) : json_null());
    for (size_t i = 0; i < COUNT_OF(readings); i++)
        json_object_set_new(nic, readings[i], json_null());
    json_child_object(nic, "errors");
    json_array_append_new(nics, nic);
    return nic;
}

void nic_set_state(json_t *nic, const char *state)
{
    struct phrase word = phrase("%s", state);
    for (char *at = word.text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (*word.text && !word.text[strspn(word.text, "abcdefghijklmnopqrstuvwxyz_")])
        json_set_text(nic, "state", word.text);
}

void nic_set_count(json_t *nic, const char *field, int64_t count)
{
    if (count != NO_COUNT)
        json_set_integer(nic, field, count);
}

void nic_set_error(json_t *nic, const char *counter, int64_t count)
{
    if (count != NO_COUNT)
        json_set_integer(json_child_object(nic, "errors"), counter, count);
}

void nic_read_errors(json_t *nic, const char *folder, const char *const *files)
{
    for (; *files; files++)
        nic_set_error(nic, basename(*files), sysfs_count(folder, *files));
}
