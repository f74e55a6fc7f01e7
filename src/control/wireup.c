#include "wireup.h"

#include "fabdiag/util/sockets.h"

#include <string.h>

#define TOKEN_KEY "fabdiag-token"

/* Its value is the address, an @ and the host. */
static struct phrase address_key(uint32_t task)
{
    return phrase("fabdiag-address-%u", task);
}

static bool publish(struct wireup *self, const struct wireup_request *request, struct error *error)
{
    struct bootstrap *bootstrap = request->bootstrap;
    const struct bootstrap_component *component = bootstrap->component;
    const char *interface = params_text(request->options->params, PARAM_CONTROL_INTERFACE);
    struct phrase address;
    if (request->has_children &&
        (!(self->acceptor = acceptor_open(interface, self->token, &address, error)) ||
         !component->put(bootstrap, address_key(bootstrap->task).text,
                         phrase("%.150s@%.150s", address.text, host_name().text).text, error)))
        return false;
    if (bootstrap->task > 0)
        return true;
    struct phrase token;
    if (!acceptor_make_token(&token, error))
        return false;
    TEXT_SET(self->token, token.text);
    return component->put(bootstrap, TOKEN_KEY, self->token, error);
}

static bool join_parent(struct wireup *self, const struct wireup_request *request,
                        struct error *error)
{
    struct bootstrap *bootstrap = request->bootstrap;
    char address[BOOTSTRAP_VALUE_BYTES] = "";
    struct launcher_request exchange = {bootstrap, request->options, request->signals,
                                        false,     request->parent,  address_key(request->parent)};
    if (!startup_wait_run(exchange, address, error))
        return false;
    size_t length = strcspn(address, "@");
    TEXT_SET(self->parent_host, address + length + (address[length] != '\0'));
    address[length] = '\0';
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

bool wireup_make(struct wireup *self, const struct wireup_request *request, struct error *error)
{
    if (request->bootstrap->task_count == 1)
        return true;
    /* A task that failed must still reach the fence, or it would leave the others waiting. */
    bool published = publish(self, request, error);
    struct error fence_error;
    struct launcher_request exchange = {request->bootstrap,
                                        request->options,
                                        request->signals,
                                        true,
                                        0,
                                        phrase("%s", request->bootstrap->task ? TOKEN_KEY : "")};
    bool fenced = startup_wait_run(exchange, self->token, published ? error : &fence_error);
    return published && fenced &&
           (request->bootstrap->task == 0 || join_parent(self, request, error));
}
