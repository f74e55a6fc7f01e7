/* requests.h - the commands that ranks have not answered yet, and who waits for each. */
#ifndef FABDIAG_INTERPRET_REQUESTS_H
#define FABDIAG_INTERPRET_REQUESTS_H

#include "case_run.h"

/* What came back for a command. It must stay in place until it has arrived or the case is over. */
struct reply {
    bool has_arrived;
    bool is_lost; /* the rank was killed first */
    struct answer answer;
    json_t *results;     /* the caller's to release, like the next */
    struct bytes memory; /* that an inspection or a dump has found */
};

/* `memory` is as in a reply, but borrowed. Its data is NULL if the rank was killed first. */
typedef void answer_handler(struct case_run *run, struct bytes memory, void *context);

/* Where an answer goes. With neither a reply nor a handler, it only has to be a success. */
struct recipient {
    const struct position *position;
    size_t *outstanding; /* counts it until then, unless NULL */
    struct reply *reply;
    answer_handler *handler;
    void *context; /* released with free */
};

void requests_send_for(struct case_run *run, int rank, struct command command,
                       struct recipient recipient);
/* For no branch, on behalf of the step that started last. */
void requests_send(struct case_run *run, int rank, struct command command, answer_handler *handler,
                   void *context);
/* False for an answer that nobody asked for. */
bool requests_take_answer(struct case_run *run, struct answer *answer, const struct frame *frame);
/* Nobody will look at that reply any more. */
void requests_disown(struct case_run *run, int rank, const struct reply *reply);
/* For a rank that will never answer. */
void requests_drop(struct case_run *run, uint32_t rank);

#endif
