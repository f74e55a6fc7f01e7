/* What holds for all sizes and expressions, tried on random ones from a fixed seed. */
#include "tap.h"

#include "fabdiag/scenario/expression.h"
#include "fabdiag/util/text.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    TRIES = 20000,
    DEEPEST = 4,
};

static uint64_t draw(unsigned *seed)
{
    uint64_t bits =
        (uint64_t)rand_r(seed) << 42 ^ (uint64_t)rand_r(seed) << 21 ^ (uint64_t)rand_r(seed);
    return bits >> rand_r(seed) % 64;
}

static bool reads_as(const char *text, wide_integer expected)
{
    struct quantity quantity;
    struct error error;
    bool ok = quantity_parse(text, &quantity, &error);
    bool is_right = expected > UINT64_MAX ? !ok : ok && quantity.integer == expected;
    if (!is_right)
        fprintf(stderr, "#   misread: %s\n", text);
    return is_right;
}

static bool size_reads_back(unsigned *seed)
{
    uint64_t size = draw(seed) << rand_r(seed) % 40;
    return reads_as(phrase("%" PRIu64, size).text, size) &&
           reads_as(phrase("%#" PRIx64, size).text, size);
}

static bool spelling_is_immaterial(unsigned *seed)
{
    static const char *const endings[] = {"", "b", "ib"};
    uint64_t number = draw(seed);
    int power = 1 + rand_r(seed) % 4;
    struct phrase plain = phrase("%" PRIu64 "%s%c%s", number, rand_r(seed) % 2 ? " " : "",
                                 "kmgt"[power - 1], endings[rand_r(seed) % 3]);
    struct phrase written = {""};
    for (const char *at = plain.text; *at; at++)
        text_append(written.text, sizeof written.text, "%c%s",
                    rand_r(seed) % 2 ? toupper(*at) : *at,
                    isdigit(at[0]) && isdigit(at[1]) && rand_r(seed) % 4 == 0 ? "_" : "");
    return reads_as(written.text, (wide_integer)number << 10 * power);
}

/* A random tree, with its value worked out by C and only the brackets that it needs. */
struct term {
    struct phrase text;
    int64_t value;
    int binding; /* higher is tighter */
};

static struct phrase bracketed(struct term term, int binding)
{
    return phrase(term.binding < binding ? "(%s)" : "%s", term.text.text);
}

static struct term draw_term(unsigned *seed, int depth)
{
    int64_t number = rand_r(seed) % 12;
    if (depth == 0 || rand_r(seed) % 5 == 0)
        return (struct term){phrase("%d", (int)number), number, 9};
    struct term left = draw_term(seed, depth - 1);
    struct term right = draw_term(seed, depth - 1);
    int64_t a = left.value;
    int64_t b = right.value;
    bool divides = a >= 0 && b > 0;
    const struct term choices[] = {
        {{"+"}, a + b, 5},
        {{"-"}, a - b, 5},
        {{"*"}, a * b, 6},
        divides ? (struct term){{"/"}, a / b, 6} : (struct term){{"+"}, a + b, 5},
        divides ? (struct term){{"%"}, a % b, 6} : (struct term){{"-"}, a - b, 5},
        {{"and"}, a && b, 2},
        {{"or"}, a || b, 1},
    };
    struct term term = choices[rand_r(seed) % COUNT_OF(choices)];
    if (rand_r(seed) % 8 == 0)
        return (struct term){phrase("min(%s, %s)", left.text.text, right.text.text), SMALLER(a, b),
                             9};
    term.text = phrase("%s %s %s", bracketed(left, term.binding).text, term.text.text,
                       bracketed(right, term.binding + 1).text);
    return term;
}

static bool expression_agrees_with_c(unsigned *seed)
{
    struct term term = draw_term(seed, DEEPEST);
    struct value value;
    struct error error = {.located = false};
    bool is_right = expression_evaluate(&(struct scope){0}, &(struct node){.text = term.text.text},
                                        &value, &error) &&
                    value.quantity.integer == term.value;
    if (!is_right)
        fprintf(stderr, "#   %s is not %" PRId64 ": %s\n", term.text.text, term.value, error.text);
    return is_right;
}

static void holds(bool (*property)(unsigned *seed), const char *name)
{
    unsigned seed = 1;
    int tries = 0;
    while (tries < TRIES && property(&seed))
        tries++;
    tap_number(tries, TRIES, name);
}

int main(void)
{
    holds(size_reads_back, "a number reads back, in decimal and in hexadecimal");
    holds(spelling_is_immaterial, "a size is the same however it is spelt, or too large");
    holds(expression_agrees_with_c, "an expression has the value that C gives it");
    return tap_done();
}
