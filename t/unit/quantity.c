/* Numbers, sizes and times as people write them. */
#include "tap.h"

#include "fabdiag/util/memory.h"
#include "fabdiag/util/quantity.h"

static const struct {
    const char *text;
    enum quantity_kind kind;
    uint64_t value;
} accepted[] = {
    {"0", QUANTITY_INTEGER, 0},
    {"010", QUANTITY_INTEGER, 10},
    {"0x1b", QUANTITY_INTEGER, 27},
    {"1_000_000", QUANTITY_INTEGER, 1000000},
    {"4k", QUANTITY_INTEGER, 4096},
    {"4 KB", QUANTITY_INTEGER, 4096},
    {"1.5MiB", QUANTITY_INTEGER, 1572864},
    {"5GiB", QUANTITY_INTEGER, 5368709120},
    {"18446744073709551615", QUANTITY_INTEGER, UINT64_MAX},
    {"0xFFFFFFFFFFFFFFFF", QUANTITY_INTEGER, UINT64_MAX},
    {"50us", QUANTITY_TIME, 50000},
    {"50\u00b5s", QUANTITY_TIME, 50000},
    {"20 ms", QUANTITY_TIME, 20000000},
    {"0.25s", QUANTITY_TIME, 250000000},
    {"2min", QUANTITY_TIME, 120000000000},
};

static const struct {
    const char *text;
    const char *complaint;
} refused[] = {
    {"", "expected a number"},
    {"-1", "expected a number"},
    {"0x", "expected a number"},
    {"1,5", "with a point"},
    {"1.2.3", "is not a number"},
    {"4 furlongs", "unknown unit 'furlongs'"},
    {"18446744073709551616", "64 bits"},
    {"16777216TiB", "64 bits"},
    {"3000000h", "64 bits"},
    {"999999999999999999999999999999999999999999999999", "64 bits"},
};

int main(void)
{
    struct quantity quantity = {0};
    struct error error = {.located = false};
    for (size_t i = 0; i < COUNT_OF(accepted); i++)
        tap_ok(quantity_parse(accepted[i].text, &quantity, &error) &&
                   quantity.kind == accepted[i].kind && quantity.integer == accepted[i].value,
               accepted[i].text);
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        tap_contains(quantity_parse(refused[i].text, &quantity, &error) ? "accepted" : error.text,
                     refused[i].complaint, refused[i].text);
    tap_ok(quantity_parse("0.125", &quantity, &error) && quantity_as_real(&quantity) == 0.125,
           "a fraction");

    bool flag = false;
    tap_ok(quantity_parse_flag("Yes", &flag) && flag, "Yes is true");
    tap_ok(quantity_parse_flag("OFF", &flag) && !flag, "OFF is false");
    tap_ok(!quantity_parse_flag("2", &flag), "2 is no flag");
    return tap_done();
}
