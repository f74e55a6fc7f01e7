#include "fabdiag/util/quantity.h"

#include "fabdiag/util/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool quantity_parse_rate(const char *text, double *bytes_per_s, struct error *error)
{
    static const char prefixes[] = "KMGT";
    static const char *const bytes[] = {"/s", "B", "B/s", "Bps", NULL};
    static const char *const bits[] = {"bit", "bit/s", "bps", "b/s", NULL};
    char *unit = NULL;
    double rate = strtod(text, &unit);
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        rate *= pow(unit[1] == 'i' ? 1024 : 1000, (double)(prefix - prefixes + 1));
        unit += unit[1] == 'i' ? 2 : 1;
    }
    bool is_bits = text_index(bits, unit) >= 0;
    if (!isfinite(rate) || rate <= 0 || (!is_bits && text_index(bytes, unit) < 0))
        return error_set(error, "'%s' is not a rate in bytes or bits, such as 2.5GB/s or 100Gbit/s",
                         text);
    *bytes_per_s = is_bits ? rate / 8 : rate;
    return true;
}
