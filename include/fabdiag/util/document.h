/* document.h - YAML as a tree of text, in which every node knows where it was written.
 * Aliases and merge keys are resolved, tags and duplicate keys refused, and scalars never
 * interpreted. */
#ifndef FABDIAG_UTIL_DOCUMENT_H
#define FABDIAG_UTIL_DOCUMENT_H

#include "fabdiag/util/error.h"
#include "fabdiag/util/file.h"
#include "fabdiag/util/memory.h"

enum {
    DOCUMENT_MAX_BYTES = 1024 * 1024,
    DOCUMENT_MAX_DEPTH = 32,
    DOCUMENT_MAX_NODES = 100000,
    DOCUMENT_MAX_TEXT_BYTES = 4 * 1024 * 1024,
};

enum node_kind {
    NODE_SCALAR,
    NODE_LIST,
    NODE_MAP,
};

struct node {
    enum node_kind kind;
    struct position position;
    const char *text; /* "" unless a scalar */
    bool is_empty;    /* a scalar with no value written at all */
    bool is_flow;     /* written in { } or [ ] */
    size_t count;
    const struct node **keys; /* of a map: scalars */
    const struct node **items;
    size_t weight;     /* nodes in this subtree, with aliases expanded */
    size_t text_bytes; /* likewise */
    int height;
};

/* Returns a list of the documents that are not empty, or NULL. All of it lives in the arena. */
const struct node *document_parse(struct arena *arena, const char *file, struct bytes source,
                                  struct error *error);

/* Whether a file that starts like this is in UTF-16. */
bool document_is_wide(struct bytes source);
/* A file as UTF-8 without a byte-order mark, up to any byte that is no text. The caller frees it.
 */
char *document_text(struct bytes source);

/* The value under a map's key, or NULL. */
const struct node *node_get(const struct node *map, const char *key);

/* Where a list is wanted, one value stands for a list of one. NULL is an empty list. */
size_t node_length(const struct node *node);
const struct node *node_item(const struct node *node, size_t index);

/* Checks with errors that name `what` and the place. A scalar must not be empty. */
bool node_require(const struct node *node, enum node_kind kind, const char *what,
                  struct error *error);
/* The node must be a map whose keys are all in the NULL-terminated list. */
bool node_check_keys(const struct node *map, const char *const *keys, const char *what,
                     struct error *error);

#endif
