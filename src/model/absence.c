/* Naming the ranks that a scenario has taken away, where that may be why nothing happens. */
#include "fabdiag/model/model.h"

enum {
    MOST_ABSENT_RANKS_NAMED = 4
};

static void add_absence(const struct model *model, int rank, struct phrase *text)
{
    unsigned states = model->ranks[rank].states & RANK_INACTIVE;
    if (states)
        text_append(text->text, sizeof text->text, "; rank %d is %s", rank,
                    rank_state_name(states));
}

struct phrase model_absence_text(const struct model *model, int rank, int peer)
{
    struct phrase text = {""};
    add_absence(model, rank, &text);
    size_t named = 0;
    for (int other = 0; other < (int)model->rank_count; other++)
        if (other != rank && (peer == ANY_PEER || other == peer) &&
            model->ranks[other].states & RANK_INACTIVE && named++ < MOST_ABSENT_RANKS_NAMED)
            add_absence(model, other, &text);
    return text;
}
