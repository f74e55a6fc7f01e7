/* hooks.h - what makes one test double differ from another.
 *
 * The wrapping layer stands between an application and the reliable endpoint of a real provider,
 * the base. Where a hook is NULL the layer passes the call on; where it is set, the hook decides,
 * and can pass the call on with the function named in its comment. Hooks that are given an
 * operation, an endpoint or a region run under the lock of its domain. */
#ifndef DOUBLES_WRAP_HOOKS_H
#define DOUBLES_WRAP_HOOKS_H

#include <rdma/fi_domain.h>
#include <stdbool.h>

struct domain;
struct endpoint;
struct operation;
struct region;

struct hooks {
    /* Sizes of the zeroed `state` that each domain and endpoint keeps for the hooks. */
    size_t domain_state_size;
    size_t endpoint_state_size;
    bool takes_device_memory;

    bool (*accepts_hints)(const struct fi_info *hints);
    void (*lower_info)(struct fi_info *info); /* Edits what the base is about to see. */
    void (*raise_info)(struct fi_info *info); /* Edits what the application is about to see. */

    int (*admit_domain)(void); /* An error refuses it. */
    void (*domain_opened)(struct domain *domain);
    void (*domain_closing)(struct domain *domain);
    int (*control_domain)(struct domain *domain, int command, void *argument);
    int (*open_domain_ops)(const char *name, void **ops);
    int (*endpoint_enabled)(struct endpoint *endpoint);
    void (*queue_bound)(struct endpoint *endpoint);
    void (*endpoint_closing)(struct endpoint *endpoint);
    void (*endpoint_closed)(struct endpoint *endpoint); /* The base has let go of everything. */
    void (*address_inserted)(struct domain *domain, fi_addr_t address);
    /* Only for an address that is inserted alone. */
    void (*name_inserted)(struct domain *domain, struct fid_av *base, const void *name,
                          fi_addr_t address);
    void (*address_removed)(struct domain *domain);

    /* operation_forward */
    ssize_t (*post)(struct operation *operation);
    /* operation_report */
    void (*complete)(struct operation *operation, struct fi_cq_err_entry *entry);
    /* endpoint_forward_cancel */
    ssize_t (*cancel)(struct endpoint *endpoint, void *context);
    /* Also runs for operations that die with their endpoint. */
    void (*operation_freeing)(struct operation *operation);
    /* Before each read of a queue, for so many entries. An error is the read's. */
    int (*reading)(struct domain *domain, size_t count);
    /* Takes the base's entries that belong to no operation. */
    void (*take_stray)(struct domain *domain, const struct fi_cq_err_entry *entry);
    /* Returns the timeout that fi_cq_sread really uses. */
    int (*adjust_timeout_ms)(int timeout_ms);

    const struct fi_ops_mr *registration_ops; /* In place of regions, and of the hooks below. */
    /* region_forward */
    int (*open_region)(struct region *region);
    int (*bind_region)(struct region *region, struct endpoint *endpoint);
    int (*control_region)(struct region *region, int command, void *argument);
    void (*region_closing)(struct region *region);
};

struct wrapper {
    const char *name;
    const char *base_variable; /* The environment variable that names the base. */
    /* Returns NULL, having said why on stderr, if the environment asks for the impossible. */
    const struct hooks *(*choose_hooks)(void);
};

/* Each double defines this once. */
extern const struct wrapper wrapper;

#endif
