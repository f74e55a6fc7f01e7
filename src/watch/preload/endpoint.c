/* An endpoint's life: what it is bound to, its name, its contexts and its end. */
#include "tracking.h"

#include <stdio.h>

static struct endpoint *endpoint_of(const struct fid *fid)
{
    return OWNER(struct endpoint, object, fid->ops);
}

static void publish_name(struct endpoint *self, struct watch_page *watched)
{
    char address[MAX_ADDRESS_BYTES] = "";
    size_t size = sizeof address;
    if (!self->fid->cm || fi_getname(&self->fid->fid, address, &size) != 0)
        return;
    self->name = address_name(address, size, self->address_format);
    watched->names[watched->name_count++ % WATCH_NAMES] = self->name;
}

int32_t endpoint_connected_peer(struct endpoint *self, struct watch_page *watched)
{
    char address[MAX_ADDRESS_BYTES] = "";
    size_t size = sizeof address;
    if (self->connected_peer != UNKNOWN_PEER || fi_getpeer(self->fid, address, &size) != 0)
        return self->connected_peer;
    publish_name(self, watched);
    self->connected_peer = peer_add(watched, (uint64_t)self->serial << 48,
                                    address_name(address, size, self->address_format));
    return self->connected_peer;
}

static void note_binding(struct endpoint *self, const struct fid *bound, uint64_t flags)
{
    static const uint64_t bits[] = {
        [DIRECTION_TRANSMIT] = FI_TRANSMIT, [DIRECTION_RECEIVE] = FI_RECV};
    if (bound->fclass == FI_CLASS_AV)
        self->vector = (struct vector *)object_of(bound);
    if (bound->fclass == FI_CLASS_SRX_CTX)
        self->shared_receives = (struct endpoint *)object_of(bound);
    for (int direction = 0; bound->fclass == FI_CLASS_CQ && direction < DIRECTION_COUNT;
         direction++) {
        if (flags & bits[direction]) {
            self->sides[direction].salt =
                object_of(bound) ? queue_salt(object_of(bound), direction) : 0;
            self->sides[direction].is_selective = (flags & FI_SELECTIVE_COMPLETION) != 0;
        }
    }
    if (self->shared_receives)
        self->shared_receives->sides[DIRECTION_RECEIVE] = self->sides[DIRECTION_RECEIVE];
}

static void hold(struct endpoint *self, struct object *object)
{
    size_t place = 0;
    while (place < MOST_BOUND && self->bound[place] && self->bound[place] != object)
        place++;
    if (object && object->has_copies && place < MOST_BOUND && !self->bound[place]) {
        object->holders++;
        self->bound[place] = object;
    }
}

/* One that another thread may be reading keeps its copies, or completions would go unseen. */
static void show_bound(struct endpoint *self, bool copies)
{
    for (size_t place = 0; place < MOST_BOUND && self->bound[place]; place++) {
        struct object *object = self->bound[place];
        if (object->fid && object->has_copies(object) != copies && (copies || !object->is_in_use))
            object->show(object, object->fid, copies);
    }
}

/* On a bind and in fi_enable, a provider may choose new functions for the endpoint and for all that
 * is bound to it. So it is shown its own tables meanwhile, and they are copied afresh. */
static void show_all(struct endpoint *self, bool copies)
{
    self->object.show(&self->object, &self->fid->fid, copies);
    show_bound(self, copies);
    if (self->root != self)
        show_bound(self->root, copies);
}

static int bind_to(struct fid *fid, struct fid *bound, uint64_t flags)
{
    struct endpoint *self = endpoint_of(fid);
    struct thread *thread = thread_enter(CALL_fi_ep_bind);
    if (!thread)
        return self->object.base.real->bind(fid, bound, flags);
    hold(self, object_of(bound));
    show_all(self, false);
    int result = self->object.base.real->bind(fid, bound, flags);
    show_all(self, true);
    if (!result)
        note_binding(self, bound, flags);
    return (int)thread_leave(thread, result);
}

static int enable(struct endpoint *self, struct thread *thread, void *argument)
{
    struct fid *fid = &self->fid->fid;
    show_all(self, false);
    int result = self->object.base.real->control(fid, FI_ENABLE, argument);
    show_all(self, true);
    if (result || self->is_enabled)
        return result;
    self->is_enabled = true;
    thread->watched->open_endpoints++;
    thread->watched->page.endpoint_state = ENDPOINT_OPEN;
    if (!self->is_connected && !self->root->name && fid->fclass != FI_CLASS_SRX_CTX)
        publish_name(self->root, thread->watched);
    return 0;
}

/* An alias may copy the tables, but has no struct of ours. Its calls go unseen. */
static int make_alias(struct endpoint *self, struct thread *thread, void *argument)
{
    struct fid *fid = &self->fid->fid;
    fid->ops = self->object.base.real;
    self->object.show(&self->object, fid, false);
    int result = fid->ops->control(fid, FI_ALIAS, argument);
    object_follow(&self->object, fid);
    if (thread && !result) {
        thread->watched->unreported++;
        thread->watched->has_unreported_receives = true;
        thread->watched->has_uncounted_receipts = true;
    }
    return result;
}

static int control(struct fid *fid, int command, void *argument)
{
    struct endpoint *self = endpoint_of(fid);
    struct thread *thread = thread_enter(command == FI_ENABLE ? CALL_fi_enable : CALL_fi_control);
    int result = thread && command == FI_ENABLE ? enable(self, thread, argument)
                 : command == FI_ALIAS          ? make_alias(self, thread, argument)
                                       : self->object.base.real->control(fid, command, argument);
    if (!result && command == FI_SETOPSFLAG) {
        uint64_t flags = *(const uint64_t *)argument;
        self->sides[flags & FI_RECV ? DIRECTION_RECEIVE : DIRECTION_TRANSMIT].default_flags = flags;
    }
    return (int)thread_leave(thread, result);
}

static ssize_t cancel(fid_t fid, void *context)
{
    struct thread *thread = thread_enter(CALL_fi_cancel);
    ssize_t result = endpoint_of(fid)->ops.real->cancel(fid, context);
    if (thread)
        tracking_note_cancel(thread, endpoint_of(fid), context, (int)result);
    return thread_leave(thread, result);
}

static int opened_context(struct thread *thread, int result, struct fid_ep *scalable,
                          struct fid_ep **opened, const uint64_t *flags)
{
    struct endpoint *root = endpoint_of(&scalable->fid);
    struct endpoint *self = thread && !result ? endpoint_follow(thread, *opened, NULL) : NULL;
    for (int direction = 0; self && direction < DIRECTION_COUNT; direction++) {
        self->root = root;
        self->is_directed = root->is_directed;
        self->sides[direction] = root->sides[direction];
        self->sides[direction].default_flags =
            flags ? *flags : root->sides[direction].default_flags;
    }
    return (int)thread_leave(thread, result);
}

static int open_transmitter(struct fid_ep *scalable, int index, struct fi_tx_attr *attributes,
                            struct fid_ep **opened, void *context)
{
    struct thread *thread = thread_enter(CALL_fi_endpoint);
    int result =
        endpoint_of(&scalable->fid)->ops.real->tx_ctx(scalable, index, attributes, opened, context);
    return opened_context(thread, result, scalable, opened,
                          attributes ? &attributes->op_flags : NULL);
}

static int open_receiver(struct fid_ep *scalable, int index, struct fi_rx_attr *attributes,
                         struct fid_ep **opened, void *context)
{
    struct thread *thread = thread_enter(CALL_fi_endpoint);
    int result =
        endpoint_of(&scalable->fid)->ops.real->rx_ctx(scalable, index, attributes, opened, context);
    return opened_context(thread, result, scalable, opened,
                          attributes ? &attributes->op_flags : NULL);
}

static void show(struct object *object, struct fid *fid, bool copies)
{
    struct endpoint *self = (struct endpoint *)object;
    struct fid_ep *endpoint = (struct fid_ep *)fid;
    if (!copies) {
        endpoint->ops = self->ops.real;
        endpoint->msg = self->msg.real;
        endpoint->tagged = self->tagged.real;
        endpoint->rma = self->rma.real;
        endpoint->atomic = self->atomic.real;
        return;
    }
    REPLACE(object->base, bind, bind_to);
    REPLACE(object->base, control, control);
    ADOPT(self->ops, endpoint->ops);
    REPLACE(self->ops, cancel, cancel);
    REPLACE(self->ops, tx_ctx, open_transmitter);
    REPLACE(self->ops, rx_ctx, open_receiver);
    INSTALL(self->ops, endpoint->ops);
    messages_follow(self);
    rma_follow(self);
}

static void after_close(struct object *object, struct thread *thread)
{
    const struct endpoint *self = (struct endpoint *)object;
    tracking_abandon(thread, self->serial);
    for (size_t place = 0; place < MOST_BOUND; place++)
        object_release(self->bound[place]);
    if (self->is_enabled && --thread->watched->open_endpoints == 0)
        thread->watched->page.endpoint_state = ENDPOINT_CLOSED;
}

static void describe(struct endpoint *self, const struct fi_info *info, struct watch_page *watched)
{
    self->address_format = info->addr_format;
    self->is_connected = info->ep_attr && info->ep_attr->type == FI_EP_MSG;
    self->is_directed = (info->caps & FI_DIRECTED_RECV) != 0;
    self->sides[DIRECTION_TRANSMIT].default_flags = info->tx_attr ? info->tx_attr->op_flags : 0;
    self->sides[DIRECTION_RECEIVE].default_flags = info->rx_attr ? info->rx_attr->op_flags : 0;
    /* Of several, the one with tags is the one that carries an MPI's messages. */
    if (*watched->provider && !(info->caps & FI_TAGGED))
        return;
    if (info->fabric_attr && info->fabric_attr->prov_name)
        snprintf(watched->provider, sizeof watched->provider, "%s", info->fabric_attr->prov_name);
    if (info->domain_attr && info->domain_attr->name)
        snprintf(watched->page.domain, sizeof watched->page.domain, "%s", info->domain_attr->name);
}

struct endpoint *endpoint_follow(struct thread *thread, struct fid_ep *fid,
                                 const struct fi_info *info)
{
    struct endpoint *self = object_create(sizeof *self);
    if (!self)
        return NULL;
    self->object.show = show;
    self->object.after_close = after_close;
    self->fid = fid;
    self->root = self;
    self->serial = ++thread->watched->serials;
    self->connected_peer = UNKNOWN_PEER;
    if (info)
        describe(self, info, thread->watched);
    object_follow(&self->object, &fid->fid);
    return self;
}
