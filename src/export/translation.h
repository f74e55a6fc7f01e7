/* translation.h - one case on its way to C: the text so far, and what the program will need. */
#ifndef FABDIAG_EXPORT_TRANSLATION_H
#define FABDIAG_EXPORT_TRANSLATION_H

#include "fabdiag/export/export.h"
#include "fabdiag/scenario/survey.h"

struct translation {
    const struct bug *bug;
    const json_t *variables; /* the built-in ones, as the run had them */
    struct scope scope;
    struct refusals *refusals;
    json_t *features; /* as template_expand takes them */
    json_t *extents;  /* by id: a buffer's or region's size, or a step's number of operations */
    FILE *output;
    int depth;
    int column; /* within a call */
    bool has_argument;
    size_t step_count;
    bool is_too_large;
    double rounds; /* of the loops around this step */
    /* Reals, so that no scenario can make them wrap round. */
    double operations;
    double operation_bytes;
    double buffers;
    double buffer_bytes;
    double regions;
    uint64_t most_pieces;
    size_t most_ids;
};

/* translation.c */

/* Turns on the template's USES_ macro for a word such as "min-free". */
void translation_use(struct translation *self, const char *word);
/* The same refusal is kept once. */
void translation_refuse(struct translation *self, const struct position *position,
                        const char *format, ...) PRINTF_LIKE(3);
/* What `extents` has for an id. It refuses one that no step has defined, and gives 0. */
uint64_t translation_extent(struct translation *self, const struct action *action, const char *id);

void emit_line(struct translation *self, const char *format, ...) PRINTF_LIKE(2);
/* A statement that calls a function or macro, with its arguments wrapped. */
void emit_call(struct translation *self, const char *name);
void emit_argument(struct translation *self, const char *format, ...) PRINTF_LIKE(2);
/* A string literal between two pieces of C. */
void emit_string(struct translation *self, const char *before, const char *text, const char *after);
/* These two set a member if the step has the field, and then use the field's name. */
void emit_number(struct translation *self, const struct action *action, enum field field,
                 const char *member);
void emit_flag(struct translation *self, const struct action *action, enum field field,
               const char *member);
/* `.within_ms`, as the run scaled it. */
void emit_patience(struct translation *self, const struct action *action);
void emit_end(struct translation *self);

/* "hole-punch" as HOLE_PUNCH, or as hole_punch. */
struct phrase c_name(const char *word, bool in_capitals);
struct phrase c_milliseconds(int64_t time_ns);

/* The translators of steps.c's table, from posts.c, waits.c and memory.c */

typedef void translator(struct translation *self, const struct action *action);

translator translate_post, translate_cancel, translate_wait, translate_alloc, translate_free,
    translate_remap, translate_register, translate_deregister;

/* The size of the part of a buffer that a step names. */
uint64_t translation_part_size(struct translation *self, const struct action *action);

/* steps.c */

void translate_steps(struct translation *self, const struct step_list *list);

/* settings.c */

/* Refuses the keys that the program lacks, and uses the rest. */
void translate_keys(struct translation *self, const struct setup *setup,
                    const struct survey *survey);
/* After the steps: uses the checks that this kind of failure needs. */
void translate_checks(struct translation *self);
/* After the steps, since it sizes the program's tables. */
void print_settings(FILE *stream, const struct translation *self, const struct setup *setup,
                    const struct survey *survey);
/* The variables that were set for the case, as name to text. The caller owns it. */
json_t *bug_environment(const struct bug *bug);

/* program.c */

/* The caller frees it. NULL after refusals, or else with an error. */
char *program_text(const struct bug *bug, struct refusals *refusals, struct error *error);

/* summary.c */

/* The caller frees it. */
char *summary_text(const struct bug *bug, const struct refusals *refusals);

#endif
