#include "fabdiag/util/sockets.h"

#include "fabdiag/util/clock.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

struct phrase host_name(void)
{
    struct phrase name = {""};
    gethostname(name.text, sizeof name.text - 1);
    return name;
}

static bool find_interface(const char *name, struct sockaddr_in *address, struct error *error)
{
    struct ifaddrs *list = NULL;
    bool found = false;
    getifaddrs(&list);
    for (const struct ifaddrs *entry = list; entry && !found; entry = entry->ifa_next) {
        found = text_equal(entry->ifa_name, name) && entry->ifa_addr &&
                entry->ifa_addr->sa_family == AF_INET;
        if (found)
            memcpy(address, entry->ifa_addr, sizeof *address);
    }
    freeifaddrs(list);
    return found ||
           error_set(error, "control.interface: %s has no interface '%s' with an IPv4 address",
                     host_name().text, name);
}

int socket_listen(const char *interface, struct phrase *address, struct error *error)
{
    struct sockaddr_in local = {.sin_family = AF_INET};
    if (*interface && !find_interface(interface, &local, error))
        return -1;
    socklen_t size = sizeof local;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&local, size) != 0 ||
        listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&local, &size) != 0) {
        error_describe(error, NULL, "cannot listen on a TCP port: %s", strerror(errno));
        if (listener >= 0)
            close(listener);
        return -1;
    }
    *address = phrase("%s:%d", *interface ? inet_ntoa(local.sin_addr) : host_name().text,
                      ntohs(local.sin_port));
    return listener;
}

/* Steps are small and wait for each other, so Nagle's delay would dominate. */
static int without_delay(int connection)
{
    if (connection >= 0)
        setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return connection;
}

int socket_accept(int listener)
{
    return without_delay(accept4(listener, NULL, NULL, SOCK_CLOEXEC));
}

static int connect_to(const struct addrinfo *target, int64_t timeout_ns)
{
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return -1;
    struct timeval timeout = {timeout_ns / SECOND, timeout_ns % SECOND / MICROSECOND};
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    if (connect(connection, target->ai_addr, target->ai_addrlen) == 0)
        return without_delay(connection);
    int cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
    close(connection);
    errno = cause;
    return -1;
}

int socket_connect(const char *address, int64_t timeout_ns, struct error *error)
{
    int host_length = (int)strcspn(address, ":");
    struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    struct addrinfo *targets = NULL;
    int failure =
        getaddrinfo(phrase("%.*s", host_length, address).text,
                    address + host_length + (address[host_length] != '\0'), &hints, &targets);
    int connection = -1;
    for (const struct addrinfo *target = targets; target && connection < 0;
         target = target->ai_next)
        connection = connect_to(target, timeout_ns);
    int cause = failure ? 0 : errno;
    if (connection < 0)
        error_describe(error, NULL, "%s", failure ? gai_strerror(failure) : strerror(cause));
    if (targets)
        freeaddrinfo(targets);
    errno = cause;
    return connection;
}
