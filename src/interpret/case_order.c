#include "case_order.h"

struct case_order case_order_read(json_t *json)
{
    struct case_order order = {.path = "", .name = "", .provider_name = "", .domain = ""};
    json_unpack(json, "{s?s s?s s?I s?I s?o s?o s?o s?o s?o s?o s?s s?b s?b s?i s?i s?i s?o s?o}",
                "path", &order.path, "name", &order.name, "document", &order.document, "point",
                &order.point, "overrides", &order.overrides, "provider", &order.provider,
                "environment", &order.environment, "domain_values", &order.domain_values,
                "threshold", &order.threshold, "domains", &order.domains, "domain", &order.domain,
                "loopback", &order.prefers_loopback, "listed", &order.is_listed, "round",
                &order.round, "local_groups", &order.local_groups, "ranks", &order.ranks, "tasks",
                &order.tasks, "hosts", &order.hosts);
    json_unpack(order.provider, "{ss}", "provider", &order.provider_name);
    return order;
}
