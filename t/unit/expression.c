/* Expressions: precedence, units, variables, values that are unknown, and mistakes. */
#include "tap.h"

#include "fabdiag/scenario/expression.h"
#include "fabdiag/util/text.h"

struct example {
    const char *expression;
    const char *outcome;
};

static const struct example values[] = {
    {"2 + 3 * 4", "14"},
    {"(2 + 3) * 4", "20"},
    {"10 - 3 - 2", "5"},
    {"7 / 2", "3"},
    {"7.0 / 2", "3.5"},
    {"7 % 4", "3"},
    {"-2 * 3", "-6"},
    {"1 << 2 + 1", "8"},
    {"0xf0 >> 4 | 0x10", "31"},
    {"6 & 3 == 2", "1"},
    {"(1 << 64) - 1", "18446744073709551615"},
    {"min(3, 1KiB, 2)", "2"},
    {"max(3, 1KiB, 2)", "1024"},
    {"2 * 100ms", "200 ms"},
    {"1s / 250ms", "4"},
    {"1s > 999ms", "1"},
    {"2 <= 2 and 2 >= 2 and 2 != 3", "1"},
    {"2 < 2 or 2 > 2", "0"},
    {"1 or 0 and 0", "1"},
    {"not 1 == 2", "1"},
    {"not (0 - 1)", "0"},
    {"0 and 1 / 0", "0"},
    {"$size * 2", "8194"},
    {"$size-1", "4096"},
    {"$how == map-fixed", "1"},
    {"$how == munmap", "0"},
    {"$round + 1", "4"},
    {"$first-try.ok + 1", "6"},
    {"$inject_size + 1", "unknown"},
    {"$inject_size > 0 or 1", "1"},
    {"$inject_size > 0 and 0", "0"},
};

static const struct example mistakes[] = {
    {"1 +", "a value is missing"},
    {"(1", "a ')' is missing"},
    {"1 = 1", "compare with '=='"},
    {"1 < 2 < 3", "do not chain"},
    {"1 / 0", "division by zero"},
    {"1 % 0", "division by zero"},
    {"1s + 1", "cannot combine"},
    {"1.5 & 1", "whole numbers"},
    {"1 << 65", "64 bits"},
    {"0xffffffffffffffff * 0xffffffffffffffff", "64 bits"},
    {"size + 1", "a variable starts with '$'"},
    {"$sise", "did you mean 'size'?"},
    {"0 and $sise", "unknown variable"},
    {"$itself", "in terms of itself"},
    {"((((((((((((((((((((((((((((((((((1))))))))))))))))))))))))))))))))))", "32 levels"},
};

static bool look_up(void *context, const char *name, const char *field, struct value *value,
                    struct error *error)
{
    (void)context;
    (void)error;
    *value = text_equal(name, "first-try") && text_equal(field, "ok") ? value_integer(5)
                                                                      : value_unknown(name);
    return true;
}

int main(void)
{
    const struct binding bindings[] = {
        {"size", &(struct node){.text = "4KiB + 1"}},
        {"how", &(struct node){.text = "map-fixed"}},
        {"itself", &(struct node){.text = "$itself + 1"}},
    };
    const struct loop_variable round = {NULL, "round", value_integer(3)};
    const struct scope scope = {bindings, COUNT_OF(bindings), &round, look_up, NULL};
    struct node node = {.position = {"file", 4, 2}};
    struct value value;
    struct error error = {.located = false};

    for (size_t i = 0; i < COUNT_OF(values); i++) {
        node.text = values[i].expression;
        struct phrase got = expression_evaluate(&scope, &node, &value, &error)
                                ? value_text(&value)
                                : phrase("%s", error.text);
        tap_text(got.text, values[i].outcome, node.text);
    }
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        node.text = mistakes[i].expression;
        tap_contains(expression_evaluate(&scope, &node, &value, &error) ? "accepted" : error.text,
                     mistakes[i].outcome, node.text);
    }
    tap_contains(error.text, "file:4:2: ", "an error has the node's position");

    node.text = "$size > $round + $size";
    tap_text(expression_variables_text(&scope, &node).text, "$size is 4097, $round is 3",
             "a false check can show each variable once");
    return tap_done();
}
