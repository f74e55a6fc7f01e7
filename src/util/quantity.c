#include "fabdiag/util/quantity.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define POWER_OF_1024(n) (INT64_C(1) << (10 * (n)))
#define SIZE_UNITS(letter, n)                                                      \
    {letter "iB", POWER_OF_1024(n), false}, {letter "B", POWER_OF_1024(n), false}, \
        {letter "i", POWER_OF_1024(n), false},                                     \
    {                                                                              \
        letter, POWER_OF_1024(n), false                                            \
    }

static const struct unit {
    const char *name;
    int64_t factor;
    bool is_time;
} units[] = {
    {"B", 1, false},
    SIZE_UNITS("K", 1),
    SIZE_UNITS("M", 2),
    SIZE_UNITS("G", 3),
    SIZE_UNITS("T", 4),
    {"ns", 1, true},
    {"us", MICROSECOND, true},
    {"\u00b5s", MICROSECOND, true},
    {"\u03bcs", MICROSECOND, true},
    {"ms", MILLISECOND, true},
    {"s", SECOND, true},
    {"min", 60 * SECOND, true},
    {"h", 3600 * SECOND, true},
};

/* Small enough that digits times the largest unit still fits a wide_integer. */
#define MOST_DIGITS ((wide_integer)1 << 80)

/* Appends digits to *value and returns how many; too many leave it above MOST_DIGITS. */
static int scan_digits(const char **cursor, int base, wide_integer *value)
{
    int count = 0;
    for (;; ++*cursor) {
        if (**cursor == '_' && count && isxdigit((unsigned char)(*cursor)[1]))
            continue;
        int letter = tolower((unsigned char)**cursor);
        if (!(base == 16 ? isxdigit(letter) : isdigit(letter)))
            return count;
        if (*value <= MOST_DIGITS)
            *value = *value * base + (isdigit(letter) ? letter - '0' : letter - 'a' + 10);
        count++;
    }
}

/* Sets *unit to NULL where the number has none. */
static bool scan_unit(const char **cursor, const struct unit **unit, struct error *error)
{
    const char *name = *cursor + strspn(*cursor, " ");
    int length = 0;
    while (isalnum((unsigned char)name[length]) || (unsigned char)name[length] >= 0x80)
        length++;
    *unit = NULL;
    if (length == 0 || isdigit((unsigned char)*name))
        return true;
    struct phrase word;
    text_store(word.text, SMALLER((size_t)length + 1, sizeof word.text), name);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcasecmp(units[i].name, word.text) == 0) {
            *unit = &units[i];
            *cursor = name + length;
            return true;
        }
    }
    if (text_equal(word.text, "and") || text_equal(word.text, "or"))
        return true;
    return error_set(error,
                     "unknown unit '%s'; sizes take KiB, MiB or GiB, and times us, ms, s or min",
                     word.text);
}

bool quantity_scan(const char **cursor, struct quantity *quantity, struct error *error)
{
    const char *start = *cursor;
    bool hexadecimal = strncasecmp(start, "0x", 2) == 0;
    *cursor += hexadecimal ? 2 : 0;
    wide_integer digits = 0;
    int count = scan_digits(cursor, hexadecimal ? 16 : 10, &digits);
    wide_integer divisor = 1;
    if (!hexadecimal && **cursor == '.' && isdigit((unsigned char)(*cursor)[1])) {
        ++*cursor;
        int decimals = scan_digits(cursor, 10, &digits);
        count += decimals;
        for (; decimals && divisor <= MOST_DIGITS; decimals--)
            divisor *= 10;
    }
    if (count == 0)
        return error_set(error, "expected a number at '%s'", start);

    const struct unit *unit = NULL;
    if (!scan_unit(cursor, &unit, error))
        return false;
    int length = (int)(*cursor - start);
    wide_integer scaled = digits * (unit ? unit->factor : 1);
    bool is_time = unit && unit->is_time;
    if (digits > MOST_DIGITS || divisor > MOST_DIGITS ||
        scaled / divisor > (is_time ? INT64_MAX : UINT64_MAX))
        return error_set(error, "the number %.*s does not fit in 64 bits", length, start);
    if (is_time)
        *quantity = (struct quantity){.kind = QUANTITY_TIME, .integer = scaled / divisor};
    else if (divisor == 1 || (unit && scaled % divisor == 0))
        *quantity = (struct quantity){.kind = QUANTITY_INTEGER, .integer = scaled / divisor};
    else
        *quantity =
            (struct quantity){.kind = QUANTITY_REAL, .real = (double)scaled / (double)divisor};
    return true;
}

bool quantity_parse(const char *text, struct quantity *quantity, struct error *error)
{
    const char *cursor = text;
    if (!quantity_scan(&cursor, quantity, error))
        return false;
    if (*cursor == ',')
        return error_set(error, "'%s' has a comma; write decimals with a point", text);
    return !*cursor || error_set(error, "'%s' is not a number", text);
}

bool quantity_parse_flag(const char *text, bool *flag)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(words[i], text) == 0) {
            *flag = i % 2;
            return true;
        }
    }
    return false;
}
