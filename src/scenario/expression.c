/* Expressions are short, so they are evaluated straight from their text, by precedence climbing. */
#include "operators.h"

#include "fabdiag/util/text.h"

#include <ctype.h>
#include <string.h>

const char *const built_in_variables[] = {
    "ranks",   "page_size", "inject_size",          "max_msg_size", "tx_size",
    "rx_size", "tag_mask",  "rendezvous_threshold", "iov_limit",    NULL,
};

enum {
    MAX_NESTING = 32,
    MAX_SUBSTITUTIONS = 1000, /* matrix variables may refer to each other */
    COMPARISON = 3,
};

/* Longer symbols come before their prefixes. */
static const struct operator_spec {
    const char *symbol;
    int precedence;
    enum operator_kind kind;
} operators[] = {
    {"or", 1, OPERATOR_OR},
    {"and", 2, OPERATOR_AND},
    {"<<", 6, OPERATOR_SHIFT_LEFT},
    {">>", 6, OPERATOR_SHIFT_RIGHT},
    {"==", COMPARISON, OPERATOR_EQUAL},
    {"!=", COMPARISON, OPERATOR_UNEQUAL},
    {"<=", COMPARISON, OPERATOR_AT_MOST},
    {">=", COMPARISON, OPERATOR_AT_LEAST},
    {"<", COMPARISON, OPERATOR_LESS},
    {">", COMPARISON, OPERATOR_GREATER},
    {"|", 4, OPERATOR_BIT_OR},
    {"&", 5, OPERATOR_BIT_AND},
    {"+", 7, OPERATOR_ADD},
    {"-", 7, OPERATOR_SUBTRACT},
    {"*", 8, OPERATOR_MULTIPLY},
    {"/", 8, OPERATOR_DIVIDE},
    {"%", 8, OPERATOR_REMAINDER},
};

struct parser {
    const struct scope *scope;
    const char *cursor;
    int depth;
    int substitutions;
    bool skipping; /* the dead side of `and` or `or`: variables are checked but have no value */
    struct comparisons *comparisons; /* if set, the text is only read, and these are collected */
    struct error *error;
};

static bool is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || (unsigned char)letter >= 0x80;
}

static int name_length(const char *text, bool with_hyphens)
{
    int length = 0;
    while (is_name_letter(text[length]) ||
           (with_hyphens && length && text[length] == '-' && is_name_letter(text[length + 1])))
        length++;
    return length;
}

/* Names are cut out for every step of every case, which is too often for printf. */
static struct phrase name_of(const char *start, int length)
{
    struct phrase name;
    text_store(name.text, SMALLER((size_t)length + 1, sizeof name.text), start);
    return name;
}

bool expression_is_variable_name(const char *text)
{
    return *text && !isdigit((unsigned char)*text) && !text[name_length(text, false)];
}

static inline bool accept(struct parser *parser, const char *symbol)
{
    while (*parser->cursor == ' ' || *parser->cursor == '\t' || *parser->cursor == '\n')
        parser->cursor++;
    if (*parser->cursor != *symbol || !text_starts_with(parser->cursor, symbol) ||
        (is_name_letter(*symbol) && name_length(parser->cursor, true) != (int)strlen(symbol)))
        return false;
    parser->cursor += strlen(symbol);
    return true;
}

static const struct node *find_binding(const struct scope *scope, const char *name)
{
    for (size_t i = 0; i < scope->binding_count; i++)
        if (text_equal(scope->bindings[i].name, name))
            return scope->bindings[i].value;
    return NULL;
}

const struct node *scope_substitute(const struct scope *scope, const struct node *node)
{
    for (int i = 0; i < MAX_NESTING && node->text[0] == '$'; i++) {
        const struct node *bound = find_binding(scope, node->text + 1);
        if (!bound)
            break;
        node = bound;
    }
    return node;
}

static bool parse_binary(struct parser *parser, int lowest_precedence, struct value *value);

static bool parse_whole(struct parser *parser, const char *text, struct value *value)
{
    const char *resume = parser->cursor;
    parser->cursor = text;
    if (strpbrk(text, "&|") && (strstr(text, "&&") || strstr(text, "||")))
        return error_set(parser->error, "write 'and' and 'or' in place of && and ||");
    if (!parse_binary(parser, 0, value))
        return false;
    if (*parser->cursor == ',')
        return error_set(parser->error,
                         "'%s' has a comma; write decimals with a point and thousands with '_'",
                         text);
    if (*parser->cursor)
        return error_set(parser->error, "unexpected '%s' in '%s'%s", parser->cursor, text,
                         *parser->cursor == '=' ? "; compare with '=='" : "");
    parser->cursor = resume;
    return true;
}

static bool refuse_variable(struct parser *parser, const char *name)
{
    struct suggestion suggestion = {.wrong = name};
    for (size_t i = 0; i < parser->scope->binding_count; i++)
        suggestion_offer(&suggestion, parser->scope->bindings[i].name);
    for (const struct loop_variable *loop = parser->scope->loops; loop; loop = loop->outer)
        suggestion_offer(&suggestion, loop->name);
    for (const char *const *built_in = built_in_variables; *built_in; built_in++)
        suggestion_offer(&suggestion, *built_in);
    return error_set(parser->error, "unknown variable '$%s'%s", name,
                     suggestion_text(&suggestion).text);
}

static bool resolve_variable(struct parser *parser, const char *name, struct value *value)
{
    const struct scope *scope = parser->scope;
    for (const struct loop_variable *loop = scope->loops; loop; loop = loop->outer) {
        if (text_equal(loop->name, name)) {
            *value = loop->value;
            return true;
        }
    }
    const struct node *bound = find_binding(scope, name);
    if (!bound)
        return text_index(built_in_variables, name) >= 0
                   ? scope->look_up(scope->context, name, NULL, value, parser->error)
                   : refuse_variable(parser, name);
    if (bound->kind != NODE_SCALAR)
        return error_set(parser->error, "$%s is a list, which an expression cannot use", name);
    if (++parser->substitutions > MAX_SUBSTITUTIONS || parser->depth >= MAX_NESTING)
        return error_set(parser->error, "$%s is defined in terms of itself", name);
    return parse_whole(parser, bound->text, value);
}

/* Ids may have hyphens, so "$a-b.ok" is one result while "$a-1" is a difference. */
static bool parse_variable(struct parser *parser, struct value *value)
{
    const char *start = parser->cursor;
    int length = name_length(start, true);
    if (start[length] != '.' || !isalpha((unsigned char)start[length + 1])) {
        length = name_length(start, false);
        parser->cursor += length;
        return parser->comparisons || resolve_variable(parser, name_of(start, length).text, value);
    }
    const char *field = start + length + 1;
    int field_length = name_length(field, false);
    parser->cursor = field + field_length;
    return parser->comparisons ||
           parser->scope->look_up(parser->scope->context, name_of(start, length).text,
                                  name_of(field, field_length).text, value, parser->error);
}

static bool close_parenthesis(struct parser *parser)
{
    return accept(parser, ")") ||
           error_set(parser->error, "a ')' is missing; inside { } or [ ] an expression with a "
                                    "comma needs quotes");
}

static bool parse_extreme(struct parser *parser, enum operator_kind kind, struct value *value)
{
    if (!accept(parser, "("))
        return error_set(parser->error, "min and max take their arguments in parentheses");
    if (!parse_binary(parser, 0, value))
        return false;
    for (struct value next; accept(parser, ",");)
        if (!parse_binary(parser, 0, &next) || !operator_apply(kind, value, &next, parser->error))
            return false;
    return close_parenthesis(parser);
}

static bool parse_word(struct parser *parser, struct value *value)
{
    int length = name_length(parser->cursor, true);
    if (*parser->cursor == '!')
        return error_set(parser->error, "unexpected '!'; did you mean 'not'?");
    if (length == 0)
        return *parser->cursor ? error_set(parser->error, "unexpected '%s'", parser->cursor)
                               : error_set(parser->error, "a value is missing");
    *value = (struct value){.kind = VALUE_WORD};
    TEXT_SET(value->word, name_of(parser->cursor, length).text);
    parser->cursor += length;
    bool flag = false;
    if (quantity_parse_flag(value->word, &flag))
        *value = value_integer(flag);
    return true;
}

static bool parse_operand(struct parser *parser, struct value *value)
{
    if (accept(parser, "("))
        return parse_binary(parser, 0, value) && close_parenthesis(parser);
    if (accept(parser, "-")) {
        struct value minus_one = value_integer(-1);
        return parse_binary(parser, 9, value) &&
               operator_apply(OPERATOR_MULTIPLY, value, &minus_one, parser->error);
    }
    if (accept(parser, "not")) {
        struct value truth = value_integer(1);
        struct value zero = value_integer(0);
        return parse_binary(parser, COMPARISON, value) &&
               operator_apply(OPERATOR_AND, value, &truth, parser->error) &&
               operator_apply(OPERATOR_EQUAL, value, &zero, parser->error);
    }
    if (accept(parser, "min"))
        return parse_extreme(parser, OPERATOR_MIN, value);
    if (accept(parser, "max"))
        return parse_extreme(parser, OPERATOR_MAX, value);
    if (accept(parser, "$"))
        return parse_variable(parser, value);
    if (!isdigit((unsigned char)*parser->cursor))
        return parse_word(parser, value);
    *value = value_integer(0);
    return quantity_scan(&parser->cursor, &value->quantity, parser->error);
}

static const struct operator_spec *accept_operator(struct parser *parser, int lowest_precedence)
{
    const char *start = parser->cursor;
    for (size_t i = 0; *start && i < COUNT_OF(operators); i++) {
        if (!accept(parser, operators[i].symbol))
            continue;
        if (operators[i].precedence >= lowest_precedence)
            return &operators[i];
        parser->cursor = start;
        break;
    }
    return NULL;
}

/* Parentheses around a lone word or variable change nothing. */
static struct comparand comparand_between(const char *start, const char *end)
{
    start += strspn(start, " \t\n(");
    while (end > start && strchr(" \t\n)", end[-1]))
        end--;
    bool is_variable = *start == '$';
    bool is_name = start + is_variable + name_length(start + is_variable, !is_variable) == end &&
                   !isdigit((unsigned char)*start);
    if (!is_name)
        return (struct comparand){COMPARAND_NUMBER, ""};
    struct comparand side = {is_variable ? COMPARAND_VARIABLE : COMPARAND_WORD, ""};
    TEXT_SET(side.name, name_of(start + is_variable, (int)(end - start - is_variable)).text);
    return side;
}

static bool parse_binary(struct parser *parser, int lowest_precedence, struct value *value)
{
    if (++parser->depth > MAX_NESTING)
        return error_set(parser->error, "the expression exceeds the limit of 32 levels of nesting");
    const char *start = parser->cursor;
    if (!parse_operand(parser, value))
        return false;
    if (parser->skipping)
        *value = value_unknown("");
    bool compared = false;
    for (const struct operator_spec *spec; (spec = accept_operator(parser, lowest_precedence));) {
        if (compared && spec->precedence == COMPARISON)
            return error_set(parser->error, "comparisons do not chain; join them with 'and'");
        compared = spec->precedence == COMPARISON;
        bool was_skipping = parser->skipping;
        parser->skipping |= operator_is_settled(spec->kind, value);
        const char *right_start = parser->cursor;
        struct value right;
        if (!parse_binary(parser, spec->precedence + 1, &right) ||
            !operator_apply(spec->kind, value, &right, parser->error))
            return false;
        if (parser->comparisons && (spec->kind == OPERATOR_EQUAL || spec->kind == OPERATOR_UNEQUAL))
            ARRAY_PUSH(
                parser->comparisons->all,
                (struct comparison){{comparand_between(start, right_start - strlen(spec->symbol)),
                                     comparand_between(right_start, parser->cursor)}});
        parser->skipping = was_skipping;
    }
    parser->depth--;
    return true;
}

bool expression_evaluate(const struct scope *scope, const struct node *node, struct value *value,
                         struct error *error)
{
    node = scope_substitute(scope, node);
    if (!node_require(node, NODE_SCALAR, "this", error))
        return false;
    struct parser parser = {.scope = scope, .error = error};
    return parse_whole(&parser, node->text, value) ||
           error_at(error, node->position, "%s", error->text);
}

struct comparand expression_comparand(const char *text)
{
    return comparand_between(text, text + strlen(text));
}

struct comparisons expression_comparisons(const char *text)
{
    struct comparisons comparisons = {0};
    struct error ignored;
    struct parser parser = {.skipping = true, .comparisons = &comparisons, .error = &ignored};
    struct value unused;
    if (!parse_whole(&parser, text, &unused))
        comparisons.all.count = 0;
    return comparisons;
}

struct phrase expression_variables_text(const struct scope *scope, const struct node *node)
{
    struct phrase result = {""};
    struct error ignored;
    for (const char *at = node->text; (at = strchr(at, '$')); at++) {
        struct parser parser = {.scope = scope, .cursor = at + 1, .error = &ignored};
        struct value value;
        if (!parse_variable(&parser, &value))
            continue;
        struct phrase name = phrase("%.*s is ", (int)(parser.cursor - at), at);
        if (!strstr(result.text, name.text))
            text_append(result.text, sizeof result.text, "%s%s%s", *result.text ? ", " : "",
                        name.text, value_text(&value).text);
    }
    return result;
}
