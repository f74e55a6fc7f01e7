#include "fabdiag/host/domain.h"

#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <string.h>

/* What may follow the device's name: nothing, or the endpoint type of verbs or of efa. */
static const char *const suffixes[] = {"", "-dgram", "-xrc", "-rdm", "-dgrm", NULL};

static const struct {
    const char *domain;
    const char *devices; /* a pattern */
} aliases[] = {
    {"/sys/class/gni/kgni0", "gpcdr0"}, {"hfi1", "hfi1_*"}, /* psm2, and opx in 1.17 */
};

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

static bool is_suffix(const char *text)
{
    bool is_address_label = *text == ':';                        /* tcp's "eth0:1" */
    bool is_address_index = *text == '-' && is_number(text + 1); /* with PSM3_ADDR_PER_NIC */
    return is_address_label || is_address_index || text_index(suffixes, text) >= 0;
}

/* From 1.18 to 2.5, opx calls hfi1_N "ibN". To tcp that is an IPoIB interface, and the name does
 * not tell which provider it came from, so it stands for both. */
static bool is_opx_name(const char *name, const char *device)
{
    return text_starts_with(name, "ib") && text_starts_with(device, "hfi1_") &&
           text_equal(name + strlen("ib"), device + strlen("hfi1_"));
}

static bool names_device(const char *name, const char *device)
{
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (text_equal(name, aliases[i].domain))
            return text_matches(aliases[i].devices, device);
    return (text_starts_with(name, device) && is_suffix(name + strlen(device))) ||
           is_opx_name(name, device);
}

/* A domain may list several: psm3 has "autoselect_one:mlx5_0;mlx5_1", and lnx "shm+cxi0". */
bool domain_uses_device(const char *domain, const char *device)
{
    if (text_matches("autoselect*:*", domain))
        domain += strcspn(domain, ":") + 1;
    while (*domain) {
        size_t length = strcspn(domain, ";+");
        if (names_device(phrase("%.*s", (int)length, domain).text, device))
            return true;
        domain += length + (domain[length] != '\0');
    }
    return false;
}
