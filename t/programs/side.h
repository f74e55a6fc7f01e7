/* side.h - two processes on loopback with an endpoint each, in plain libfabric. */
#ifndef FABDIAG_T_PROGRAMS_SIDE_H
#define FABDIAG_T_PROGRAMS_SIDE_H

#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_tagged.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

struct end {
    bool is_source; /* the parent */
    int socket;
    struct fi_info *info;
    struct fid_domain *domain;
    struct fid_ep *endpoint;
    struct fid_cq *queue;
    fi_addr_t peer;
};

typedef int fabric_opener(struct fi_fabric_attr *attributes, struct fid_fabric **fabric,
                          void *context);

static inline void check(ssize_t result, const char *call)
{
    if (result >= 0)
        return;
    fprintf(stderr, "%s: %s\n", call, fi_strerror((int)-result));
    _exit(EXIT_FAILURE);
}

#define CHECK(call) check(call, #call)

static inline struct end end_fork(void)
{
    int sockets[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
    pid_t child = fork();
    if (!child)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(sockets[child == 0]);
    return (struct end){child != 0, .socket = sockets[child != 0]};
}

/* Swaps the bytes with the other process's. */
static inline void end_exchange(const struct end *end, void *bytes, size_t size)
{
    if (write(end->socket, bytes, size) != (ssize_t)size ||
        recv(end->socket, bytes, size, MSG_WAITALL) != (ssize_t)size)
        check(-FI_EIO, "the other process");
}

static inline struct fi_info *end_hints(const char *provider, uint64_t capabilities)
{
    struct fi_info *hints = fi_allocinfo();
    hints->caps = capabilities;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode = FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
    hints->fabric_attr->prov_name = strdup(provider);
    return hints;
}

/* Takes over the hints. `binding` is added to the flags with which the queue is bound. */
static inline void end_open(struct end *end, struct fi_info *hints, fabric_opener *open_fabric,
                            uint64_t binding)
{
    bool is_local = strcmp(hints->fabric_attr->prov_name, "shm") == 0;
    struct fid_fabric *fabric = NULL;
    struct fid_av *addresses = NULL;
    char name[256] = "";
    CHECK(fi_getinfo(FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION), is_local ? NULL : "127.0.0.1",
                     NULL, is_local ? 0 : FI_SOURCE, hints, &end->info));
    fi_freeinfo(hints);
    CHECK(open_fabric(end->info->fabric_attr, &fabric, NULL));
    CHECK(fi_domain(fabric, end->info, &end->domain, NULL));
    CHECK(fi_cq_open(end->domain, &(struct fi_cq_attr){.format = FI_CQ_FORMAT_TAGGED}, &end->queue,
                     NULL));
    CHECK(fi_av_open(end->domain, &(struct fi_av_attr){.type = FI_AV_TABLE}, &addresses, NULL));
    CHECK(fi_endpoint(end->domain, end->info, &end->endpoint, NULL));
    CHECK(fi_ep_bind(end->endpoint, &addresses->fid, 0));
    CHECK(fi_ep_bind(end->endpoint, &end->queue->fid, FI_TRANSMIT | FI_RECV | binding));
    CHECK(fi_enable(end->endpoint));
    CHECK(fi_getname(&end->endpoint->fid, name, &(size_t){sizeof name}));
    end_exchange(end, name, sizeof name);
    CHECK(fi_av_insert(addresses, name, 1, &end->peer, 0, NULL));
}

#endif
