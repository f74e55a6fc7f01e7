/* Any text is a value or an error with a place, and a whole number reads back as itself. */
#include "fuzz.h"

#include "fabdiag/scenario/expression.h"
#include "fabdiag/util/text.h"

#include <string.h>

static bool look_up(void *context, const char *name, const char *field, struct value *value,
                    struct error *error)
{
    (void)context;
    *value = field ? value_unknown(name) : value_integer(UINT64_MAX);
    return !text_equal(field, "absent") || error_set(error, "there is no such result");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    /* `a` stands for the text itself, which must not make it loop. */
    struct node node = {.text = text, .position = {"file", 1, 1}};
    struct binding bindings[] = {
        {"a", &node}, {"size", &(struct node){.text = "4KiB + 1", .position = node.position}}};
    struct scope scope = {bindings, COUNT_OF(bindings), .look_up = look_up};
    struct error error = {.located = false};
    struct value value;
    struct quantity quantity;
    bool ok = expression_evaluate(&scope, &node, &value, &error);
    PROMISE(ok || error.located);
    if (ok && value.kind == VALUE_QUANTITY && value.quantity.kind == QUANTITY_INTEGER &&
        value.quantity.integer >= 0)
        PROMISE(quantity_parse(value_text(&value).text, &quantity, &error) &&
                quantity.integer == value.quantity.integer);
    expression_variables_text(&scope, &node);
    quantity_parse(text, &quantity, &error);
    quantity_parse_rate(text, &(double){0}, &error);
    free(text);
    return 0;
}
