#include "introduction.h"

#include "fabdiag/util/sockets.h"

#define TOKEN_KEY "fabdiag-token"

static struct phrase key_of(const char *what, uint32_t task)
{
    return phrase("fabdiag-%s-%u", what, task);
}

struct phrase introduction_host_of(struct bootstrap *bootstrap, uint32_t task)
{
    char host[BOOTSTRAP_VALUE_BYTES] = "";
    struct error unknown;
    bootstrap->component->get(bootstrap, task, key_of("host", task).text, host, &unknown);
    return phrase("%.255s", host);
}

static bool publish(struct introduction *self, const struct introduction_request *request,
                    struct error *error)
{
    struct bootstrap *bootstrap = request->bootstrap;
    const struct bootstrap_component *component = bootstrap->component;
    const char *interface = params_text(request->options->params, PARAM_CONTROL_INTERFACE);
    struct phrase address;
    if (!component->put(bootstrap, key_of("host", bootstrap->task).text, host_name().text, error))
        return false;
    if (request->has_children &&
        (!(self->gate = gate_open(interface, self->token, &address, error)) ||
         !component->put(bootstrap, key_of("address", bootstrap->task).text, address.text, error)))
        return false;
    if (bootstrap->task > 0)
        return true;
    struct phrase token;
    if (!gate_make_token(&token, error))
        return false;
    TEXT_SET(self->token, token.text);
    return component->put(bootstrap, TOKEN_KEY, self->token, error);
}

static bool join_parent(struct introduction *self, const struct introduction_request *request,
                        struct error *error)
{
    struct bootstrap *bootstrap = request->bootstrap;
    char address[BOOTSTRAP_VALUE_BYTES] = "";
    TEXT_SET(self->parent_host, introduction_host_of(bootstrap, request->parent).text);
    if (!bootstrap->component->get(bootstrap, 0, TOKEN_KEY, self->token, error) ||
        !bootstrap->component->get(bootstrap, request->parent,
                                   key_of("address", request->parent).text, address, error))
        return error_set(error, "task %u on %s has published no address: %s", request->parent,
                         self->parent_host, error->text);
    int connection = socket_connect(
        address, params_deadline_ns(request->options->params, PARAM_DEADLINE_AGENT), error);
    if (connection < 0)
        return error_set(error,
                         "%s cannot reach its parent task on %s, at %s: %s; choose a network with "
                         "--set control.interface=NAME",
                         host_name().text, self->parent_host, address, error->text);
    self->parent = channel_open(connection);
    channel_send_json(self->parent, FRAME_JOIN,
                      json_pack("{sssssI}", "token", self->token, "build", BUILD_IDENTITY, "task",
                                (json_int_t)bootstrap->task));
    return true;
}

bool introduction_make(struct introduction *self, const struct introduction_request *request,
                       struct error *error)
{
    if (request->bootstrap->task_count == 1)
        return true;
    /* A task that failed must still reach the fence, or it would leave the others waiting. */
    bool published = publish(self, request, error);
    struct error fence_error;
    bool fenced = roll_call_fence(request->bootstrap, request->options, request->signals,
                                  published ? error : &fence_error);
    return published && fenced &&
           (request->bootstrap->task == 0 || join_parent(self, request, error));
}
