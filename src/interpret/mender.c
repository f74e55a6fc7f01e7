#include "fabdiag/interpret/mender.h"

#include "fabdiag/util/sockets.h"

void mender_tell(struct tree *tree, uint32_t task, struct cut cut, enum cut_state state)
{
    tree_send_json(tree, FRAME_CUT, (struct frame_address){.to_task = task},
                   json_pack("{s[oo]si}", "hosts", json_text(cut.hosts[0]), json_text(cut.hosts[1]),
                             "state", (int)state));
}

void mender_take(struct mender *self, const struct frame *frame)
{
    json_t *news = frame_json(frame, 0);
    char *key = json_join(json_object_get(news, "hosts"), " ");
    if (!self->cuts)
        self->cuts = json_object();
    if (json_get_integer(news, "state") == CUT_IS_OVER)
        json_object_del(self->cuts, key);
    else
        json_object_set(self->cuts, key, news);
    free(key);
    json_decref(news);
}

static void mend(const json_t *news, const struct tree *tree, const struct params *params)
{
    const json_t *hosts = json_object_get(news, "hosts");
    struct cut cut = {{json_item_text(hosts, 0), json_item_text(hosts, 1)}};
    struct site_command command = {0};
    link_command_start(&command, params, "up", cut);
    site_command_await(&command);
    if (command.has_failed)
        tree_warn(tree, "on %s, %s; %s", host_name().text, command.failure.text,
                  link_command_advice(cut).text);
    else if (json_get_integer(news, "state") == CUT_IS_BEGUN)
        tree_warn(tree, "task %u on %s has run 'up', but task 0's 'down' may outlast it; %s",
                  tree_task(tree), host_name().text, link_command_advice(cut).text);
    else
        tree_warn(tree, "task %u on %s has mended the link between %s and %s", tree_task(tree),
                  host_name().text, cut.hosts[0], cut.hosts[1]);
}

void mender_finish(struct mender *self, const struct tree *tree, const struct params *params)
{
    const char *unused = NULL;
    json_t *news = NULL;
    json_object_foreach(self->cuts, unused, news)
        if (tree_has_lost_root(tree))
            mend(news, tree, params);
    json_decref(self->cuts);
    self->cuts = NULL;
}
