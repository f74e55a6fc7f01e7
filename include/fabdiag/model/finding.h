/* finding.h - the conclusion about one case. The first stands, and later ones are dropped. */
#ifndef FABDIAG_MODEL_FINDING_H
#define FABDIAG_MODEL_FINDING_H

#include "fabdiag/results/verdict.h"

/* A zeroed one has no verdict. Release with finding_clear. */
struct finding {
    enum verdict verdict;
    char *message;
    int rank; /* of a failure or a fatal verdict; else, or if it is nobody's, NONE */
    /* Of a failure. */
    enum failure_kind kind;
    struct position position; /* line 0 for the step that started last */
    const char *operation;    /* its id; this and the next two may be NULL */
    char *expected;
    char *got;
};

struct blame {
    const struct position *position; /* NULL for the step that started last */
    int rank;                        /* or NONE */
    const char *expected;            /* these two may be NULL */
    const char *got;
};

/* All of these return false, so that a check can end in `return finding_fail(...)`. */
bool finding_fail(struct finding *finding, enum failure_kind kind, struct blame blame,
                  const char *format, ...) PRINTF_LIKE(4);
/* The same, for a fault of the operation with that id, which may be NULL. */
bool finding_fail_operation(struct finding *finding, const char *id, enum failure_kind kind,
                            struct blame blame, const char *format, ...) PRINTF_LIKE(5);
bool finding_skip(struct finding *finding, const char *format, ...) PRINTF_LIKE(2);
/* The scenario is at fault. */
bool finding_refuse(struct finding *finding, const struct position *position, const char *format,
                    ...) PRINTF_LIKE(3);
bool finding_reject(struct finding *finding, const struct error *error);

/* Any verdict but a failure. True if it is the first. */
bool finding_set(struct finding *finding, enum verdict verdict, int rank, const char *message);
void finding_clear(struct finding *finding);

#endif
