/* The strict provider: it demands what hardware providers do, and aborts where they would
 * misbehave in silence. */
#include "strict.h"

#include "keys.h"
#include "regions.h"
#include "transfers.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void strict_violation(const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "strict: %s\n", text);
    abort();
}

static void start_domain(struct domain *domain)
{
    struct strict *strict = domain->state;
    modes_read(&strict->modes);
    strict->lowest_requested_key = UINT64_MAX;
}

static const struct hooks strict_hooks = {
    .domain_state_size = sizeof(struct strict),
    .takes_device_memory = true,
    .accepts_hints = modes_offered,
    .lower_info = modes_hide,
    .raise_info = modes_demand,
    .domain_opened = start_domain,
    .control_domain = keys_control_domain,
    .post = transfers_post,
    .complete = transfers_complete,
    .operation_freeing = transfers_forget,
    .open_region = regions_open,
    .bind_region = regions_bind,
    .control_region = regions_control,
    .region_closing = regions_closing,
};

static const struct hooks *choose_hooks(void)
{
    struct modes modes;
    return modes_read(&modes) ? &strict_hooks : NULL;
}

const struct wrapper wrapper = {"strict", "STRICT_BASE", choose_hooks};
