/* ---- Opening and closing ---- */

static void open_domain(void)
{
    struct fi_info *hints = fi_allocinfo();
    uint32_t version = smaller(fi_version(), FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION));
    hints->fabric_attr->prov_name = strdup(provider);
    hints->ep_attr->type = FI_EP_RDM;
    hints->caps = CAPABILITIES;
    hints->mode = FI_CONTEXT | FI_CONTEXT2 | FI_ASYNC_IOV | FI_RX_CQ_DATA;
    hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->mr_mode =
        FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT | FI_MR_HMEM;
#if USES_MR_LOCAL
    hints->domain_attr->mr_mode |= FI_MR_LOCAL;
#endif
#if USES_DATA
    hints->domain_attr->cq_data_size = 4;
#endif
#if USES_MANUAL_PROGRESS
    hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
#endif
    ssize_t result = CALL(fi_getinfo, version, NULL, NULL, 0, hints, &info);
    /* A provider with IP addresses would pick a real interface. */
    if (!result && info->addr_format >= FI_SOCKADDR && info->addr_format <= FI_SOCKADDR_IB) {
        fi_freeinfo(info);
        result = CALL(fi_getinfo, version, node, NULL, FI_SOURCE, hints, &info);
    }
    if (result)
        fail("cannot run", "fi_getinfo finds no such endpoint of %s on %s", provider, node);
#if USES_MATCH_COMPLETE
    struct fi_info *matching = NULL;
    hints->tx_attr->op_flags = FI_MATCH_COMPLETE;
    if (CALL(fi_getinfo, version, NULL, NULL, 0, hints, &matching) != 0)
        fail("cannot run", "%s does not offer FI_MATCH_COMPLETE", provider);
    fi_freeinfo(matching);
#endif
    fi_freeinfo(hints);
    MUST(fi_fabric, info->fabric_attr, &fabric, NULL);
    MUST(fi_domain, fabric, info, &domain, NULL);
}

static void open_queues(void)
{
    struct fi_cq_attr attributes = {.format = FI_CQ_FORMAT_TAGGED};
#if USES_CQ_SIZE
    attributes.size = CQ_SIZE;
#endif
#if USES_BLOCK
    attributes.wait_obj = FI_WAIT_UNSPEC;
#endif
    MUST(fi_cq_open, domain, &attributes, &cq[0], NULL);
#if USES_SEPARATE_CQS
    MUST(fi_cq_open, domain, &attributes, &cq[1], NULL);
#else
    cq[1] = cq[0];
#endif
}

#if USES_OLD_ADDRESS
static bool has_old_address(void)
{
    char address[sizeof self->address];
    size_t size = sizeof address;
    return CALL(fi_getname, &ep->fid, address, &size) == 0 && size == self->address_size &&
           memcmp(address, self->address, size) == 0;
}

/* Providers differ in which of the two ways they honour. */
static void create_at_old_address(void)
{
    struct fi_info *copy = fi_dupinfo(info);
    free(copy->src_addr);
    copy->src_addr = self->address;
    copy->src_addrlen = self->address_size;
    if (CALL(fi_endpoint, domain, copy, &ep, NULL) != 0)
        fail("cannot run", "rank %d cannot get its old address back", me);
    copy->src_addr = NULL;
    fi_freeinfo(copy);
    if (!has_old_address())
        CALL(fi_setname, &ep->fid, self->address, self->address_size);
}

#endif
/* With an address_size, the endpoint is to have that address again. */
static void open_here(void *unused)
{
    (void)unused;
    call_limit_ms = SETUP_MS;
    if (!domain)
        open_domain();
    open_queues();
    enum fi_av_type type = info->domain_attr->av_type;
    MUST(fi_av_open, domain, &(struct fi_av_attr){.type = type ? type : FI_AV_TABLE}, &av, NULL);
#if USES_OLD_ADDRESS
    if (self->address_size)
        create_at_old_address();
    else
        MUST(fi_endpoint, domain, info, &ep, NULL);
#else
    MUST(fi_endpoint, domain, info, &ep, NULL);
#endif
    MUST(fi_ep_bind, ep, &av->fid, 0);
#if USES_SEPARATE_CQS
    MUST(fi_ep_bind, ep, &cq[0]->fid, FI_TRANSMIT);
    MUST(fi_ep_bind, ep, &cq[1]->fid, FI_RECV);
#else
    MUST(fi_ep_bind, ep, &cq[0]->fid, FI_TRANSMIT | FI_RECV);
#endif
#if USES_OLD_ADDRESS
    if (self->address_size) {
        if (CALL(fi_enable, ep) != 0 || !has_old_address())
            fail("cannot run", "rank %d cannot get its old address back", me);
        self->address_serial += self->wants_reinsertion;
        return;
    }
#endif
    MUST(fi_enable, ep);
    self->address_size = sizeof self->address;
    MUST(fi_getname, &ep->fid, self->address, &self->address_size);
    self->address_maker = self->pid;
    self->address_serial++;
}

static void insert_if_new(int rank)
{
    struct rank *peer = &shared->ranks[rank];
    if (peer_serials[rank] == peer->address_serial)
        return;
#if USES_OLD_ADDRESS
    if (peer_serials[rank] && peer->wants_reinsertion)
        MUST(fi_av_remove, av, &peers[rank], 1, 0);
#endif
    peer_serials[rank] = peer->address_serial;
    if (CALL(fi_av_insert, av, peer->address, 1, &peers[rank], 0, NULL) != 1)
        fail("wrong-result", "on rank %d, fi_av_insert refused rank %d", me, rank);
}

/* A process's first endpoint takes them in the order of TALKS, and a later one in that of ranks. */
static void insert_new_addresses(void)
{
    for (int place = 1; place <= RANKS; place++)
        for (int i = 0; i < RANKS; i++)
            if (TALKS[me][i] && (has_closed ? i + 1 : TALKS[me][i]) == place)
                insert_if_new(i);
}

static void close_here(void *unused)
{
    (void)unused;
#if USES_REGISTER
    /* A provider may insist that bound regions close first. */
    ssize_t result = CALL(fi_close, &ep->fid);
    for (struct region *each = shared->regions; each < shared->regions + shared->region_count;
         each++) {
        each->is_lost |= each->mr && each->memory->rank == me;
        if (each->mr && each->is_lost)
            deregister_here(each);
    }
    check_call("fi_close", result == -FI_EBUSY ? CALL(fi_close, &ep->fid) : result);
#else
    MUST(fi_close, &ep->fid);
#endif
    MUST(fi_close, &av->fid);
#if USES_SEPARATE_CQS
    MUST(fi_close, &cq[1]->fid);
#endif
    MUST(fi_close, &cq[0]->fid);
    ep = NULL;
    memset(peer_serials, 0, sizeof peer_serials);
    has_closed = true;
    EACH_OP(op) {
        if (op->rank == me && is_outstanding(op)) {
            op->is_abandoned = true;
            end_op(op, PENDING);
        }
    }
}
