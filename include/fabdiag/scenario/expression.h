/* expression.h - the values of the scenario language, and arithmetic on them. */
#ifndef FABDIAG_SCENARIO_EXPRESSION_H
#define FABDIAG_SCENARIO_EXPRESSION_H

#include "fabdiag/util/document.h"
#include "fabdiag/util/quantity.h"

enum value_kind {
    VALUE_UNKNOWN, /* depends on something that is not known, or not yet */
    VALUE_QUANTITY,
    VALUE_WORD,
};

struct value {
    enum value_kind kind;
    struct quantity quantity;
    char word[64]; /* for an unknown value, the variable that made it so */
};

struct value value_integer(wide_integer integer);
struct value value_unknown(const char *variable);
struct phrase value_text(const struct value *value);

struct loop_variable {
    const struct loop_variable *outer;
    const char *name;
    struct value value;
};

/* One matrix variable's value in a case. */
struct binding {
    const char *name;
    const struct node *value;
};

/* What variables mean at one point of a scenario. */
struct scope {
    const struct binding *bindings;
    size_t binding_count;
    const struct loop_variable *loops;
    /* For built-in variables, where `field` is NULL, and for results such as $name.field. */
    bool (*look_up)(void *context, const char *name, const char *field, struct value *value,
                    struct error *error);
    void *context;
};

/* The names of the built-in variables, then NULL. */
extern const char *const built_in_variables[];

/* Whether the text could follow a '$'. */
bool expression_is_variable_name(const char *text);

/* What a node stands for, if it is nothing but a matrix variable; otherwise the node itself. */
const struct node *scope_substitute(const struct scope *scope, const struct node *node);

/* Errors carry the node's position. */
bool expression_evaluate(const struct scope *scope, const struct node *node, struct value *value,
                         struct error *error);

/* One side of an == or a !=, as written. */
struct comparand {
    enum {
        COMPARAND_NUMBER,   /* a literal one, a result, or anything calculated */
        COMPARAND_WORD,     /* flags too */
        COMPARAND_VARIABLE, /* whose name is without the '$' */
    } kind;
    char name[128];
};

struct comparison {
    struct comparand sides[2];
};

struct comparisons {
    ARRAY(struct comparison) all;
};

struct comparand expression_comparand(const char *text);
/* Those with == and !=; none if the text is no expression. The caller frees the items. */
struct comparisons expression_comparisons(const char *text);

/* The expression's variables with their values, as "$a.ok is 3, $size is 8". */
struct phrase expression_variables_text(const struct scope *scope, const struct node *node);

#endif
