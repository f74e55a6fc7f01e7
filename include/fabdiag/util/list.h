/* list.h - an intrusive doubly linked list. A zeroed list is empty. */
#ifndef FABDIAG_UTIL_LIST_H
#define FABDIAG_UTIL_LIST_H

#include <stddef.h>

struct list_link {
    struct list_link *previous;
    struct list_link *next;
};

struct list {
    struct list_link *first;
    struct list_link *last;
};

static inline void list_append(struct list *list, struct list_link *link)
{
    *link = (struct list_link){.previous = list->last};
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
}

static inline void list_remove(struct list *list, struct list_link *link)
{
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
}

/* NULL if the list is empty. */
static inline struct list_link *list_take_first(struct list *list)
{
    struct list_link *link = list->first;
    if (link) {
        list->first = link->next;
        *(link->next ? &link->next->previous : &list->last) = NULL;
    }
    return link;
}

/* For items whose first member is their link. The body may remove the current item. */
// NOLINTBEGIN(bugprone-macro-parentheses): `type` and `item` form a declaration
#define LIST_EACH(type, item, list)                                                 \
    for (type *item = (type *)(list).first, *item##_next = NULL;                    \
         item && (item##_next = (type *)((const struct list_link *)item)->next, 1); \
         item = item##_next)
// NOLINTEND(bugprone-macro-parentheses)

#endif
