#include "fabdiag/protocol/status.h"

#include "fabdiag/util/memory.h"

#include <errno.h>
#include <strings.h>

const char *const failure_kind_names[] = {"wrong-result", "corrupt", "timeout",
                                          "hang",         "crash",   NULL};

// clang-format off
#define ERRNO(name) {"FI_" #name, name}
// clang-format on

/* Spelt out here because the driver must run where libfabric is missing or broken. */
static const struct {
    const char *name;
    int status;
} statuses[] = {
    {"ok", STATUS_OK},
    {"pending", STATUS_PENDING},
    {"withdrawn", STATUS_WITHDRAWN},
    {"error", STATUS_ANY_ERROR},
    {"exhausted", STATUS_EXHAUSTED},
    ERRNO(EPERM),
    ERRNO(ENOENT),
    ERRNO(ESRCH),
    ERRNO(EINTR),
    ERRNO(EIO),
    ERRNO(E2BIG),
    ERRNO(EBADF),
    ERRNO(EAGAIN),
    ERRNO(ENOMEM),
    ERRNO(EACCES),
    ERRNO(EFAULT),
    ERRNO(EBUSY),
    ERRNO(EEXIST),
    ERRNO(ENODEV),
    ERRNO(EINVAL),
    ERRNO(EMFILE),
    ERRNO(ENOSPC),
    ERRNO(EPIPE),
    ERRNO(ENOSYS),
    ERRNO(ENOMSG),
    ERRNO(ENODATA),
    ERRNO(EPROTO),
    ERRNO(EOVERFLOW),
    ERRNO(EMSGSIZE),
    ERRNO(ENOPROTOOPT),
    ERRNO(EOPNOTSUPP),
    ERRNO(EADDRINUSE),
    ERRNO(EADDRNOTAVAIL),
    ERRNO(ENETDOWN),
    ERRNO(ENETUNREACH),
    ERRNO(ECONNABORTED),
    ERRNO(ECONNRESET),
    ERRNO(ENOBUFS),
    ERRNO(EISCONN),
    ERRNO(ENOTCONN),
    ERRNO(ESHUTDOWN),
    ERRNO(ETIMEDOUT),
    ERRNO(ECONNREFUSED),
    ERRNO(EHOSTDOWN),
    ERRNO(EHOSTUNREACH),
    ERRNO(EALREADY),
    ERRNO(EINPROGRESS),
    ERRNO(EREMOTEIO),
    ERRNO(ECANCELED),
    ERRNO(EKEYREJECTED),
    {"FI_EOTHER", 256},
    {"FI_ETOOSMALL", 257},
    {"FI_EOPBADSTATE", 258},
    {"FI_EAVAIL", 259},
    {"FI_EBADFLAGS", 260},
    {"FI_ENOEQ", 261},
    {"FI_EDOMAIN", 262},
    {"FI_ENOCQ", 263},
    {"FI_ECRC", 264},
    {"FI_ETRUNC", STATUS_TRUNCATED},
    {"FI_ENOKEY", 266},
    {"FI_ENOAV", 267},
    {"FI_EOVERRUN", 268},
    {"FI_ENORX", 269},
    {"FI_ENOMR", 270},
    {"FI_EFIREWALLADDR", 271},
};

struct phrase status_name(int status)
{
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        if (statuses[i].status == status)
            return phrase("%s", statuses[i].name);
        if (statuses[i].status == -(long)status && status_is_error(statuses[i].status))
            return phrase("-%s", statuses[i].name);
    }
    return phrase("error %d", status);
}

struct phrase status_text(int status)
{
    return status == STATUS_EXHAUSTED
               ? phrase("exhausted retransmits (the provider's FI_ECANCELED, but no cancel)")
               : status_name(status);
}

bool status_parse(const char *name, int *status, struct error *error)
{
    struct suggestion suggestion = {.wrong = name};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        if (strcasecmp(statuses[i].name, name) == 0) {
            *status = statuses[i].status;
            return true;
        }
        suggestion_offer(&suggestion, statuses[i].name);
    }
    struct phrase hint = suggestion_text(&suggestion);
    return error_set(error, "unknown outcome '%s'%s", name,
                     *hint.text
                         ? hint.text
                         : "; expected ok, error, pending, withdrawn or a name like FI_ETRUNC");
}

bool expectation_allows_exactly(const struct expectation *expectation, int status)
{
    for (int i = 0; i < expectation->count; i++)
        if (expectation->statuses[i] == status ||
            (expectation->statuses[i] == STATUS_ANY_ERROR && status_is_error(status)))
            return true;
    return false;
}

bool expectation_allows(const struct expectation *expectation, int status)
{
    return expectation_allows_exactly(expectation, status) ||
           (status == STATUS_EXHAUSTED && expectation_allows_exactly(expectation, ECANCELED));
}

bool expectation_is_open(const struct expectation *expectation)
{
    return expectation->count > 1 || expectation->statuses[0] == STATUS_ANY_ERROR;
}

struct phrase expectation_text(const struct expectation *expectation)
{
    struct phrase result = {""};
    for (int i = 0; i < expectation->count; i++)
        text_append(result.text, sizeof result.text, "%s%s", i ? " or " : "",
                    status_name(expectation->statuses[i]).text);
    return result;
}
