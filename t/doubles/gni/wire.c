#include "wire.h"

#include <rdma/fi_cm.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Few enough for any base to send at once, so that a lost peer holds up nobody else. */
    FRAGMENT_BYTES = 3800,
    RECEIVE_PACKETS = 128,
    TRANSMIT_PACKETS = 32,
};

struct fragment {
    struct name sender;
    struct label label;
    uint64_t offset;
    uint64_t total;
    char bytes[FRAGMENT_BYTES];
};

struct packet {
    struct fi_context2 context;
    struct port *port;
    struct route *route;   /* NULL for a receive. */
    struct parcel *parcel; /* That it is the last of. */
    bool is_posted;
    struct fragment fragment;
};

struct route {
    SLIST_ENTRY(route) link;
    struct name peer;
    TAILQ_HEAD(, parcel) outgoing;
    struct parcel *incoming;
    struct packet packets[TRANSMIT_PACKETS];
    size_t packets_used;
};

struct port {
    LIST_ENTRY(port) link;
    struct endpoint *endpoint;
    struct name name;
    SLIST_HEAD(, route) routes;
    struct packet packets[RECEIVE_PACKETS];
};

/* An address that the application has inserted. The latest comes first. */
struct contact {
    SLIST_ENTRY(contact) link;
    const struct fid_av *vector;
    fi_addr_t address;
    struct name name;
};

/* As text, since only that says where an address ends. */
static struct name name_of(struct fid_av *vector, const void *address)
{
    struct name name = {0};
    fi_av_straddr(vector, address, name.bytes, &(size_t){sizeof name.bytes});
    return name;
}

void wire_learn_address(struct domain *domain, struct fid_av *base, const void *name,
                        fi_addr_t address)
{
    struct contact *contact = object_allocate(sizeof *contact);
    *contact = (struct contact){.vector = base, .address = address};
    contact->name = name_of(base, name);
    SLIST_INSERT_HEAD(&((struct gni *)domain->state)->contacts, contact, link);
}

void wire_forget_addresses(struct domain *domain)
{
    struct gni *gni = domain->state;
    for (struct contact *contact; (contact = SLIST_FIRST(&gni->contacts)); free(contact))
        SLIST_REMOVE_HEAD(&gni->contacts, link);
}

/* By name, or without one by address. */
static const struct contact *find_contact(const struct endpoint *endpoint, const struct name *name,
                                          fi_addr_t address)
{
    const struct contact *contact = SLIST_FIRST(&gni_of(endpoint)->contacts);
    for (; contact; contact = SLIST_NEXT(contact, link))
        if (contact->vector == endpoint->base_addresses &&
            (name ? memcmp(&contact->name, name, sizeof *name) == 0 : contact->address == address))
            break;
    return contact;
}

struct name wire_name(const struct endpoint *endpoint, fi_addr_t address)
{
    const struct contact *contact = find_contact(endpoint, NULL, address);
    return contact ? contact->name : (struct name){0};
}

static struct port *port_of(const struct endpoint *endpoint)
{
    return ((struct gni_endpoint *)endpoint->state)->port;
}

static struct route *route_to(struct port *port, const struct name *peer)
{
    struct route *route = SLIST_FIRST(&port->routes);
    while (route && memcmp(&route->peer, peer, sizeof *peer) != 0)
        route = SLIST_NEXT(route, link);
    if (route)
        return route;
    route = object_allocate(sizeof *route);
    route->peer = *peer;
    TAILQ_INIT(&route->outgoing);
    SLIST_INSERT_HEAD(&port->routes, route, link);
    return route;
}

struct parcel *parcel_create(struct name peer, struct label label, size_t size)
{
    struct parcel *parcel = object_allocate(sizeof *parcel + size);
    *parcel = (struct parcel){.peer = peer, .label = label, .size = size};
    return parcel;
}

static void post_receives(struct port *port)
{
    for (struct packet *packet = port->packets; packet < port->packets + RECEIVE_PACKETS;
         packet++) {
        packet->port = port;
        packet->is_posted = packet->is_posted ||
                            fi_recv(port->endpoint->object.base.ep, &packet->fragment,
                                    sizeof packet->fragment, NULL, FI_ADDR_UNSPEC, packet) == 0;
    }
}

int wire_open(struct endpoint *endpoint)
{
    struct port *port = object_allocate(sizeof *port);
    port->endpoint = endpoint;
    ((struct gni_endpoint *)endpoint->state)->port = port;
    LIST_INSERT_HEAD(&gni_of(endpoint)->ports, port, link);
    post_receives(port);
    uint64_t address[32] = {0};
    int status = fi_getname(endpoint->object.base.fid, address, &(size_t){sizeof address});
    port->name = name_of(endpoint->base_addresses, address);
    return status;
}

void wire_close(struct endpoint *endpoint)
{
    struct port *port = port_of(endpoint);
    for (struct route *route; (route = SLIST_FIRST(&port->routes)); free(route)) {
        SLIST_REMOVE_HEAD(&port->routes, link);
        for (struct parcel *next, *parcel = TAILQ_FIRST(&route->outgoing); parcel; parcel = next) {
            next = TAILQ_NEXT(parcel, link);
            free(parcel);
        }
        for (size_t i = 0; i < TRANSMIT_PACKETS; i++)
            free(route->packets[i].parcel);
        free(route->incoming);
    }
    LIST_REMOVE(port, link);
    free(port);
}

static void depart(struct port *port, struct parcel *parcel, bool failed)
{
    wire_departed(port->endpoint, parcel, failed);
    free(parcel);
}

static bool send_fragment(struct port *port, struct route *route, fi_addr_t address)
{
    struct parcel *parcel = TAILQ_FIRST(&route->outgoing);
    struct packet *packet = &route->packets[route->packets_used % TRANSMIT_PACKETS];
    if (!parcel || packet->is_posted)
        return false;
    struct fragment *fragment = &packet->fragment;
    size_t size =
        parcel->size - parcel->done < FRAGMENT_BYTES ? parcel->size - parcel->done : FRAGMENT_BYTES;
    fragment->sender = port->name;
    fragment->label = parcel->label;
    fragment->offset = parcel->done;
    fragment->total = parcel->size;
    memcpy(fragment->bytes, parcel->bytes + parcel->done, size);
    ssize_t status = fi_send(port->endpoint->object.base.ep, fragment,
                             offsetof(struct fragment, bytes) + size, NULL, address, packet);
    if (status == -FI_EAGAIN)
        return false;
    parcel->done += size;
    bool is_last = status != 0 || parcel->done == parcel->size;
    if (is_last)
        TAILQ_REMOVE(&route->outgoing, parcel, link);
    if (status != 0) {
        depart(port, parcel, true);
        return true;
    }
    route->packets_used++;
    packet->port = port;
    packet->route = route;
    packet->parcel = is_last ? parcel : NULL;
    packet->is_posted = true;
    return true;
}

void wire_push(struct endpoint *endpoint)
{
    struct port *port = port_of(endpoint);
    for (struct route *route = SLIST_FIRST(&port->routes); route; route = SLIST_NEXT(route, link)) {
        const struct contact *contact =
            TAILQ_EMPTY(&route->outgoing) ? NULL : find_contact(endpoint, &route->peer, 0);
        while (contact && send_fragment(port, route, contact->address))
            continue;
    }
}

void wire_send(struct endpoint *endpoint, struct parcel *parcel)
{
    TAILQ_INSERT_TAIL(&route_to(port_of(endpoint), &parcel->peer)->outgoing, parcel, link);
}

bool wire_recall(struct endpoint *endpoint, uint64_t errand)
{
    for (struct route *route = SLIST_FIRST(&port_of(endpoint)->routes); route;
         route = SLIST_NEXT(route, link)) {
        for (struct parcel *parcel = TAILQ_FIRST(&route->outgoing); parcel;
             parcel = TAILQ_NEXT(parcel, link)) {
            if (parcel->label.errand == errand && parcel->label.kind != PARCEL_PULL &&
                !parcel->done) {
                TAILQ_REMOVE(&route->outgoing, parcel, link);
                free(parcel);
                return true;
            }
        }
    }
    return false;
}

static void assemble(struct port *port, const struct fragment *fragment, size_t size)
{
    struct route *route = route_to(port, &fragment->sender);
    if (fragment->offset == 0) {
        free(route->incoming);
        route->incoming = parcel_create(fragment->sender, fragment->label, fragment->total);
    }
    struct parcel *parcel = route->incoming;
    if (!parcel || parcel->done != fragment->offset || size > parcel->size - parcel->done)
        return;
    memcpy(parcel->bytes + parcel->done, fragment->bytes, size);
    parcel->done += size;
    if (parcel->done < parcel->size)
        return;
    route->incoming = NULL;
    wire_arrived(port->endpoint, parcel);
}

void wire_take_entry(struct domain *domain, const struct fi_cq_err_entry *entry)
{
    (void)domain;
    struct packet *packet = entry->op_context;
    if (!packet || !packet->is_posted || !packet->port->endpoint->object.base.ep)
        return;
    packet->is_posted = false;
    if (packet->parcel)
        depart(packet->port, packet->parcel, entry->err != 0);
    else if (!packet->route && entry->err == 0 && entry->len >= offsetof(struct fragment, bytes))
        assemble(packet->port, &packet->fragment, entry->len - offsetof(struct fragment, bytes));
    packet->parcel = NULL;
}

int wire_progress(struct domain *domain, size_t count)
{
    const struct gni *gni = domain->state;
    if (count == 0)
        return -FI_EINVAL;
    for (struct port *port = LIST_FIRST(&gni->ports); port; port = LIST_NEXT(port, link)) {
        queue_drain(port->endpoint->transmit_queue);
        queue_drain(port->endpoint->receive_queue);
        post_receives(port);
        wire_push(port->endpoint);
    }
    return 0;
}
