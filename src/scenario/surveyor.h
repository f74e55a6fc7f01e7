/* surveyor.h - the state of a dry run, shared by its three parts: the walk over the steps
 * (survey.c), their ids (symbols.c) and the rules on ranks and memory (legality.c).
 * It holds only what is certain, so that nothing legal is ever refused. */
#ifndef FABDIAG_SCENARIO_SURVEYOR_H
#define FABDIAG_SCENARIO_SURVEYOR_H

#include "fabdiag/scenario/survey.h"

enum {
    UNKNOWN_RANK = -1
};

/* The step that last gave an id. */
struct symbol {
    const char *name;
    const struct step *step;
    int rank;
    bool conditional;
    bool in_scope;
    bool released;   /* freed, deregistered, or lost with its process */
    bool settled;    /* its operations are known to have ended, or might not exist */
    bool claims;     /* a peek */
    bool is_multi;   /* a receive */
    bool size_known; /* a buffer */
    uint64_t size;
    enum memory_kind memory;
};

/* Why a whole buffer may not be freed or remapped. */
struct hold {
    const char *buffer;
    const char *holder; /* id, or NULL */
    const struct step *step;
    int rank;
};

struct surveyor {
    struct survey *survey;
    const struct setup *setup;
    uint32_t ranks;
    struct scope scope;
    struct error *error;
    json_t *symbol_numbers;
    ARRAY(struct symbol) symbols;
    ARRAY(struct hold) holds;
    ARRAY(unsigned) rank_states;
    json_t *pairs_seen;
    bool conditional; /* the current step may not run */
    double rounds;    /* that the current step stands for */
    double operations;
    size_t steps_left; /* before loops are no longer unrolled */
};

struct symbol *symbol_find(const struct surveyor *surveyor, const char *name);
/* The symbol that a TYPE_REFERENCE field names, or NULL if the field is absent. */
struct symbol *symbol_named_by(const struct surveyor *surveyor, const struct action *action,
                               enum field field);
/* The symbol of one id in `for`. */
struct symbol *symbol_in_list(const struct surveyor *surveyor, const struct action *action,
                              size_t index);
bool symbols_check_references(struct surveyor *surveyor, const struct action *action);
bool symbols_define(struct surveyor *surveyor, const struct action *action, int rank);
/* Ends the scope of the ids that these steps define. */
void symbols_leave(struct surveyor *surveyor, const struct step_list *steps);
bool symbols_look_up(void *surveyor, const char *name, const char *field, struct value *value,
                     struct error *error);

/* The rank that a step acts on. */
int legality_actor(const struct surveyor *surveyor, const struct action *action);
bool legality_check(struct surveyor *surveyor, const struct action *action);
/* For where the order of steps is not known. */
void legality_forget(struct surveyor *surveyor);

#endif
