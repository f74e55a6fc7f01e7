#include "respondent.h"

#include "fabdiag/host/nics.h"
#include "fabdiag/host/system.h"
#include "fabdiag/params/settings.h"
#include "fabdiag/providers/providers.h"
#include "fabdiag/run/inventory.h"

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
    self->owes_answer = question == INQUIRY_PROFILE || question == INQUIRY_FACTS;
}

static json_t *make_profile(const struct fork_server *fork_server)
{
    struct inventory inventory = inventory_read(fork_server->inventory);
    json_t *domains = json_object();
    ARRAY_EACH(offer, inventory.offers)
        json_object_set_new(json_child_object(domains, offer->provider), offer->domain,
                            json_boolean(offer->is_loopback));
    free(inventory.offers.items);
    return json_pack("{sososososo*sb}", "domains", domains, "settings", settings_of_environment(),
                     "shared_memory", shared_memory_measure(), "libfabric",
                     json_text(inventory.libfabric), "error",
                     fork_server->has_failed ? json_text(fork_server->failure.text) : NULL,
                     "timed_out", fork_server->has_timed_out);
}

void respondent_advance(struct respondent *self, struct tree *tree,
                        const struct fork_server *fork_server)
{
    if (!self->owes_answer || (!fork_server->inventory && !fork_server->has_failed))
        return;
    self->owes_answer = false;
    const struct job_options *options = fork_server->options;
    json_t *answer = make_profile(fork_server);
    if (self->question == INQUIRY_FACTS) {
        json_t *facts = options->describe_node(
            options->params, fork_server->has_failed ? NULL : fork_server->inventory);
        json_object_update(answer, facts);
        json_decref(facts);
    }
    settings_attach_secrets(answer);
    reply(tree, answer);
}

void respondent_clear(struct respondent *self)
{
    json_decref(self->nics);
}
