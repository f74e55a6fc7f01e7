#include "fabdiag/scenario/pattern.h"

static void add(struct route_list *list, uint64_t from, uint64_t to)
{
    if (from != to)
        ARRAY_PUSH(list->all, (struct route){(int)from, (int)to});
}

/* The groups are runs of ranks that differ in size by one at most. */
static uint64_t aggregator_of(uint64_t rank, uint64_t ranks, uint64_t groups)
{
    uint64_t group = rank * groups / ranks;
    return (group * ranks + groups - 1) / groups;
}

void pattern_routes(const struct action *action, uint32_t ranks, struct route_list *list)
{
    enum pattern_shape shape = action_number(action, FIELD_SHAPE, SHAPE_RING);
    uint64_t groups = SMALLER(action_number(action, FIELD_GROUPS, 1), ranks);
    for (uint64_t rank = 0; rank < ranks; rank++) {
        if (shape == SHAPE_INCAST || shape == SHAPE_AGGREGATE)
            add(list, rank, aggregator_of(rank, ranks, groups));
        /* Each starts with another peer, as MPI's pairwise exchange does. */
        uint64_t farthest = shape == SHAPE_ALL_TO_ALL ? ranks - 1 : shape == SHAPE_RING;
        for (uint64_t distance = 1; distance <= farthest; distance++)
            add(list, rank, (rank + distance) % ranks);
    }
}
