/* scenario.h - turn YAML into scenarios, and a scenario into its cases.
 * Nothing here touches a fabric, so scenarios can be checked on a host that has none. */
#ifndef FABDIAG_SCENARIO_SCENARIO_H
#define FABDIAG_SCENARIO_SCENARIO_H

#include "fabdiag/scenario/steps.h"
#include "fabdiag/util/json.h"

enum {
    LANGUAGE_VERSION = 1,
    MAX_MATRIX_CASES = 10000,
    MAX_FILE_CASES = 100000,
    MAX_ID_BYTES = 1000,
};

struct matrix_variable {
    const char *name;
    const struct node *values;
};

/* One YAML document. Read-only once loaded. */
struct scenario {
    const struct scenario_file *file;
    size_t index; /* in the file */
    const struct node *root;
    const char *name;
    const char *about; /* "" if absent */
    const char *rule;
    size_t variable_count;
    struct matrix_variable *variables;
    size_t case_count;
    struct step_list steps;
};

struct scenario_file {
    struct arena arena;
    const char *path;
    const char *default_name;
    struct bytes source;
    size_t count;
    struct scenario *scenarios;
};

/* `overrides` maps matrix variables to YAML for their values, as -D gives them; it may be NULL.
 * The arguments are copied. Checks the shape only: see survey.h for the values. */
struct scenario_file *scenario_file_parse(const char *path, const char *default_name,
                                          struct bytes source, const json_t *overrides,
                                          struct error *error);
void scenario_file_free(struct scenario_file *file); /* accepts NULL */

struct leaves {
    ARRAY(const struct node *) all;
};

/* Every scalar that a node can stand for: lists are opened, and a matrix variable gives the file's
 * values and those of -D together. The caller frees the items. */
struct leaves scenario_leaves(const struct scenario *scenario, const struct node *node);

bool scenario_has_tag(const struct scenario *scenario, const char *tag);
json_t *scenario_tags(const struct scenario *scenario);

/* One point of a scenario's matrix. */
struct scenario_case {
    const struct scenario *scenario;
    size_t index;
    struct binding *bindings;
    char *id;
};

void scenario_case_init(struct scenario_case *point, const struct scenario *scenario, size_t index);
void scenario_case_clear(struct scenario_case *point);

/* A scope with the case's matrix variables; the caller adds look_up. */
struct scope scenario_case_scope(const struct scenario_case *point);

#endif
