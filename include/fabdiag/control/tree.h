/* tree.h - the control tree, which carries frames between any two tasks without the fabric.
 * Task 0 is the root, and task i's children are i * fanout + 1 and on. Nothing here blocks once
 * the tree is open. Frames to oneself take the same path, so one task needs no special case. */
#ifndef FABDIAG_CONTROL_TREE_H
#define FABDIAG_CONTROL_TREE_H

#include "fabdiag/launch/bootstrap.h"
#include "fabdiag/params/job_options.h"
#include "fabdiag/protocol/frame.h"

struct tree;

/* `signals` is the descriptor of those that end the wait for other tasks. */
struct tree *tree_open(struct bootstrap *bootstrap, const struct job_options *options, int signals,
                       struct error *error);
/* Gives up on children that have not joined. */
void tree_stop_admitting(struct tree *tree);
/* Sends what is queued and waits a little for the children to leave. On task 0, true if some task
 * turns out to be stopped. */
bool tree_close(struct tree *tree);

uint32_t tree_task(const struct tree *tree);

/* Whether the task stops because it has no way to task 0 any more. */
bool tree_has_lost_root(const struct tree *tree);
/* Prints a message for the user, from any task. */
void tree_warn(const struct tree *tree, const char *format, ...) PRINTF_LIKE(2);

struct tree_place {
    uint32_t parent;
    uint64_t first_child;
    uint32_t child_count;
    uint32_t levels_below;
};

struct tree_place tree_place(const struct tree *tree);

/* Fills in from_task. TO_ALL_TASKS goes to this task and all below it. */
void tree_send(struct tree *tree, enum frame_type type, struct frame_address address,
               const void *body, size_t size);
/* Takes over the value. */
void tree_send_json(struct tree *tree, enum frame_type type, struct frame_address address,
                    json_t *value);

/* Sends what is queued for the children now, and not at the next turn. */
void tree_flush(struct tree *tree);

void tree_watch(struct tree *tree, struct poller *poller);
/* Reads the sockets and passes on what is for others. A lost or silent child causes a FRAME_ALARM
 * to the root. A lost or silent parent causes a FRAME_STOP. */
void tree_pump(struct tree *tree);
/* The next frame for this task, which lasts until the next call. */
bool tree_receive(struct tree *tree, struct frame *frame);

#endif
