#include "respondent.h"

#include "fabdiag/host/nics.h"
#include "fabdiag/host/system.h"
#include "fabdiag/params/settings.h"
#include "fabdiag/providers/providers.h"

static void reply(struct tree *tree, json_t *answer)
{
    tree_send_json(tree, FRAME_REPLY, (struct frame_address){0}, answer);
}

static json_t *risen_errors(struct respondent *self, const struct params *params)
{
    json_t *nics = nics_read(params_text(params, PARAM_HOST_SYSFS), NULL);
    json_t *risen = json_object();
    nics_compare(nics, self->nics, 0);
    for (size_t i = 0; i < json_array_size(nics); i++) {
        const json_t *nic = json_array_get(nics, i);
        json_object_update(json_child_object(risen, json_get_text(nic, "name")),
                           json_object_get(nic, "new_errors"));
    }
    json_decref(self->nics);
    self->nics = nics;
    return risen;
}

void respondent_take(struct respondent *self, const struct frame *frame, struct tree *tree,
                     const struct params *params)
{
    int32_t question = INQUIRY_PROFILE;
    frame_read(frame, &question, sizeof question);
    if (question == INQUIRY_NIC_ERRORS)
        reply(tree, risen_errors(self, params));
    else if (question == INQUIRY_BINDING)
        reply(tree,
              json_pack("{so}", "cpus",
                        json_text(system_own_cpus(params_text(params, PARAM_HOST_PROCFS)).text)));
    self->question = question;
    self->owes_answer = question == INQUIRY_PROFILE || question == INQUIRY_CHECKUP;
}

static json_t *make_profile(const struct fork_server *fork_server)
{
    json_t *profile = json_pack("{s{}soso}", "domains", "settings", settings_of_environment(),
                                "shared_memory", shared_memory_measure());
    const json_t *endpoints = json_object_get(fork_server->inventory, "endpoints");
    json_set_text(profile, "libfabric", json_get_text(fork_server->inventory, "libfabric"));
    if (fork_server->has_failed)
        json_set_text(profile, "error", fork_server->failure.text);
    for (size_t i = 0; i < json_array_size(endpoints); i++) {
        const json_t *entry = json_array_get(endpoints, i);
        json_object_set(json_child_object(json_object_get(profile, "domains"),
                                          json_get_text(entry, "provider")),
                        json_get_text(entry, "domain"), json_object_get(entry, "loopback"));
    }
    return profile;
}

void respondent_advance(struct respondent *self, struct tree *tree,
                        const struct fork_server *fork_server)
{
    if (!self->owes_answer || (!fork_server->inventory && !fork_server->has_failed))
        return;
    self->owes_answer = false;
    json_t *answer =
        self->question == INQUIRY_CHECKUP ? checkup_make(fork_server) : make_profile(fork_server);
    settings_attach_secrets(answer);
    reply(tree, answer);
}

void respondent_clear(struct respondent *self)
{
    json_decref(self->nics);
}
