/* steps.h - the steps of the language and their fields, as tables that drive parsing, checking
 * and evaluation alike. interpret/ has what each step does. */
#ifndef FABDIAG_SCENARIO_STEPS_H
#define FABDIAG_SCENARIO_STEPS_H

#include "fabdiag/model/legality.h"
#include "fabdiag/protocol/command.h"
#include "fabdiag/scenario/expression.h"

/* The steps that post operations. X gets each one's name, less STEP_. */
#define POSTING_STEPS(X) X(SEND) X(RECV) X(PEEK) X(WRITE) X(READ) X(ATOMIC)

#define STEP_AS_ENUMERATOR(name) STEP_##name,
#define STEP_AS_CASE(name) case STEP_##name:

enum step_kind {
    // clang-format off
    POSTING_STEPS(STEP_AS_ENUMERATOR)
    // clang-format on
    STEP_CANCEL,
    STEP_WAIT,
    STEP_ALLOC,
    STEP_FREE,
    STEP_REMAP,
    STEP_REGISTER,
    STEP_DEREGISTER,
    STEP_TUNE,
    STEP_FLUSH,
    STEP_PAUSE,
    STEP_RESUME,
    STEP_FREEZE,
    STEP_THAW,
    STEP_KILL,
    STEP_CLOSE,
    STEP_RESTART,
    STEP_REOPEN,
    STEP_FORK,
    STEP_LINK,
    STEP_SLEEP,
    STEP_PINGPONG,
    STEP_STREAM,
    STEP_PATTERN,
    STEP_THRESHOLD,
    STEP_SAMPLE,
    STEP_CHECK,
    STEP_REQUIRE,
    STEP_REPEAT,
    STEP_PARALLEL,
};

enum {
    STEP_KIND_COUNT = STEP_PARALLEL + 1
};

/* Ids come before the fields that they may give a rank or size to. */
enum field {
    FIELD_NONE,
    FIELD_ID,
    FIELD_RANK,
    FIELD_TO,
    FIELD_FROM,
    FIELD_PEER,
    FIELD_BETWEEN,
    FIELD_SIZE,
    FIELD_BUFFER,
    FIELD_AT,
    FIELD_REGISTER,
    FIELD_COUNT,
    FIELD_IOV,
    FIELD_DESCENDING,
    FIELD_TAG,
    FIELD_IGNORE,
    FIELD_DATA,
    FIELD_INJECT,
    FIELD_COMPLETION,
    FIELD_CLAIM,
    FIELD_DISCARD,
    FIELD_MULTI,
    FIELD_MIN_FREE,
    FIELD_REPOST,
    FIELD_THEN,
    FIELD_REGION,
    FIELD_OFFSET,
    FIELD_OP,
    FIELD_TYPE,
    FIELD_ELEMENTS,
    FIELD_VALUE,
    FIELD_COMPARE,
    FIELD_FETCH,
    FIELD_IF_VALID,
    FIELD_UNKNOWN,
    FIELD_FOR,
    FIELD_EXPECT,
    FIELD_WITHIN,
    FIELD_LEN,
    FIELD_OLEN,
    FIELD_MESSAGE,
    FIELD_MESSAGES,
    FIELD_BLOCK,
    FIELD_VARY,
    FIELD_KIND,
    FIELD_MISALIGN,
    FIELD_HOW,
    FIELD_REMAP_VIA,
    FIELD_ACCESS,
    FIELD_REUSE_KEY,
    FIELD_RENDEZVOUS_THRESHOLD,
    FIELD_RMA_THRESHOLD,
    FIELD_RETRANSMITS,
    FIELD_INJECT_ERRORS,
    FIELD_ONLY,
    FIELD_ADDRESS,
    FIELD_CHILD,
    FIELD_TIME,
    FIELD_ITERATIONS,
    FIELD_VERIFY,
    FIELD_DURATION,
    FIELD_WINDOW,
    FIELD_STREAM_VIA,
    FIELD_CHUNK,
    FIELD_BOUNCE,
    FIELD_THREADS,
    FIELD_RECOVER,
    FIELD_SHAPE,
    FIELD_GROUPS,
    FIELD_ASYNC,
    FIELD_STATE,
    FIELD_THAT,
    FIELD_BECAUSE,
    FIELD_FLAKY,
    FIELD_TIMES,
    FIELD_AS,
    FIELD_STEPS,
    FIELD_BRANCHES,
    FIELD_TOTAL,
};

enum field_type {
    TYPE_NUMBER,
    TYPE_ANY_NUMBER, /* negative or with a fraction too; see action_quantity */
    TYPE_RANK,
    TYPE_RANK_PAIR,
    TYPE_TAG, /* a number, or `none`, which is as good as leaving it out */
    TYPE_TIME,
    TYPE_FLAG,
    TYPE_CONDITION,
    TYPE_WORD,  /* its index in `words` */
    TYPE_WORDS, /* a bit for each */
    TYPE_NAME,
    TYPE_REFERENCE,
    TYPE_REFERENCES,
    TYPE_EXPECTATION,
    TYPE_TEXT,
    TYPE_STEPS,
};

#define STEP_BIT(kind) (UINT64_C(1) << (kind))

#define WORDS(...)                 \
    .words = (const char *const[]) \
    {                              \
        __VA_ARGS__, NULL          \
    }

struct field_spec {
    const char *name;
    enum field_type type;
    const char *const *words;
    uint64_t lowest;
    uint64_t highest;   /* 0 for no limit */
    uint64_t refers_to; /* STEP_BITs of the steps whose ids it accepts */
};

extern const struct field_spec field_specs[FIELD_TOTAL];

static inline bool step_posts(enum step_kind kind)
{
    return kind < STEP_CANCEL;
}

enum peek_sequel {
    THEN_CLAIM,
    THEN_DISCARD
};
enum queue_side {
    ONLY_TRANSMIT,
    ONLY_RECEIVE
};

enum pattern_shape {
    SHAPE_RING,
    SHAPE_ALL_TO_ALL,
    SHAPE_INCAST,
    SHAPE_AGGREGATE,
};
enum overlap {
    OVERLAP_AUTO,
    OVERLAP_ON,
    OVERLAP_OFF,
};
enum link_state {
    LINK_DOWN,
    LINK_UP
};

enum {
    STEP_MAX_FIELDS = 20,
    MAX_RANKS = 65536,
    MAX_OPERATIONS = 10 * 1000 * 1000,
};

struct action;

struct step_spec {
    const char *name;
    enum field required[5];
    enum field optional[STEP_MAX_FIELDS];
    enum field short_form;      /* the field that a bare value stands for */
    const char *const *results; /* what $id.NAME may ask for */
    unsigned illegal_in;        /* enum rank_state of the ranks that it acts on */
    unsigned enters;
    unsigned leaves;
    bool acts_on_process;          /* on every rank that shares the process */
    enum operation_kind operation; /* if it posts */
    bool (*check_fields)(const struct action *action, struct error *error);
};

extern const struct step_spec step_specs[STEP_KIND_COUNT];

struct step;

struct step_list {
    size_t count;
    struct step *steps;
};

/* As written. */
struct step {
    enum step_kind kind;
    struct position position;
    const struct node *when;
    const struct node *fields[FIELD_TOTAL];
    bool uses_results;
    size_t text_bytes;   /* without those of the steps inside it */
    size_t branch_count; /* one for a repeat */
    struct step_list *branches;
};

bool step_list_parse(struct arena *arena, const struct node *node, struct step_list *list,
                     struct error *error);

/* One value, evaluated. */
struct operand {
    bool given;
    bool unknown;
    bool is_real;
    union {
        uint64_t number;
        double real;
    };
    int64_t high_bits;       /* above those of `number`, for TYPE_ANY_NUMBER */
    const struct node *node; /* with a matrix variable substituted */
};

/* A step with its expressions evaluated. */
struct action {
    const struct step *step;
    struct operand operands[FIELD_TOTAL];
    uint64_t second_rank; /* of `between` */
    struct expectation expectation;
    char unknown_variable[64]; /* the first that an operand lacked */
};

/* For the types that give one number. Sets *unknown_variable, if that is not NULL. */
bool operand_evaluate(const struct field_spec *spec, const struct node *node,
                      const struct scope *scope, struct operand *operand,
                      struct value *unknown_variable, struct error *error);
bool expectation_parse(const struct node *node, const struct scope *scope,
                       struct expectation *expectation, struct error *error);

enum step_fate {
    STEP_RUNS,
    STEP_IS_LEFT_OUT,
    STEP_MAY_RUN, /* its `when` is unknown */
};

/* Evaluates `when` and, unless that leaves the step out, its fields. */
bool action_evaluate(const struct step *step, const struct scope *scope, struct action *action,
                     enum step_fate *fate, struct error *error);

static inline bool action_has(const struct action *action, enum field field)
{
    return action->operands[field].given;
}

static inline bool action_knows(const struct action *action, enum field field)
{
    return action->operands[field].given && !action->operands[field].unknown;
}

static inline uint64_t action_number(const struct action *action, enum field field,
                                     uint64_t otherwise)
{
    return action_knows(action, field) ? action->operands[field].number : otherwise;
}

static inline struct quantity action_quantity(const struct action *action, enum field field,
                                              int otherwise)
{
    const struct operand *operand = &action->operands[field];
    if (!action_knows(action, field))
        return (struct quantity){.integer = otherwise};
    if (operand->is_real)
        return (struct quantity){QUANTITY_REAL, .real = operand->real};
    return (struct quantity){.integer =
                                 operand->high_bits * ((wide_integer)1 << 64) + operand->number};
}

static inline bool action_flag(const struct action *action, enum field field)
{
    return action_number(action, field, false);
}

/* NULL if the field is not given. */
static inline const char *action_text(const struct action *action, enum field field)
{
    return action_has(action, field) ? action->operands[field].node->text : NULL;
}

/* Where the field was written, or else the step. */
static inline const struct position *action_position(const struct action *action, enum field field)
{
    const struct node *node = action->step->fields[field];
    return node ? &node->position : &action->step->position;
}

/* Changes a rank's states as the step does. */
unsigned action_next_state(const struct action *action, unsigned states);

#endif
