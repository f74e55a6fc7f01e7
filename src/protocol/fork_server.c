#include "fabdiag/protocol/fork_server.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#define DESCRIPTOR_BYTES (CHILD_DESCRIPTOR_COUNT * sizeof(int))

union descriptor_space {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(DESCRIPTOR_BYTES)];
};

bool fork_server_send(int socket, struct fork_server_packet packet, const int *descriptors,
                      const char *text)
{
    struct iovec parts[] = {{&packet, sizeof packet}, {(char *)text, text ? strlen(text) : 0}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    union descriptor_space space = {.bytes = {0}};
    if (descriptors) {
        message.msg_control = &space;
        message.msg_controllen = sizeof space;
        space.header.cmsg_level = SOL_SOCKET;
        space.header.cmsg_type = SCM_RIGHTS;
        space.header.cmsg_len = CMSG_LEN(DESCRIPTOR_BYTES);
        memcpy(space.bytes + CMSG_LEN(0), descriptors, DESCRIPTOR_BYTES);
    }
    return sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT) > 0;
}

ssize_t fork_server_receive(int socket, void *packet, size_t size, int *descriptors)
{
    struct iovec part = {packet, size};
    union descriptor_space space = {.bytes = {0}};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = descriptors ? &space : NULL,
                             .msg_controllen = descriptors ? sizeof space : 0};
    ssize_t received = recvmsg(socket, &message, MSG_DONTWAIT);
    if (received < 0)
        return errno == EAGAIN || errno == EINTR ? -1 : 0;
    if (descriptors && space.header.cmsg_len == CMSG_LEN(DESCRIPTOR_BYTES))
        memcpy(descriptors, space.bytes + CMSG_LEN(0), DESCRIPTOR_BYTES);
    return received;
}
