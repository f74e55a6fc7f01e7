/* calls.h - libfabric's posting calls, each of which only describes itself to operation_post. */
#ifndef DOUBLES_WRAP_CALLS_H
#define DOUBLES_WRAP_CALLS_H

#include <rdma/fi_atomic.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

extern const struct fi_ops_msg calls_untagged;
extern const struct fi_ops_tagged calls_tagged;
extern const struct fi_ops_rma calls_rma;
extern const struct fi_ops_atomic calls_atomic;

/* Initializers of struct call, for the four shapes that the calls come in. */
#define CALL_VECTOR(vector, descriptor_array, count) \
    .default_flags = true, .iov = (vector), .descriptors = (descriptor_array), .iov_count = (count)
#define CALL_BUFFER(buffer, length, descriptor) \
    CALL_VECTOR((&(struct iovec){(void *)(buffer), (length)}), &(descriptor), 1)
#define CALL_INJECT(buffer, length) \
    .injected = true, .iov = &(struct iovec){(void *)(buffer), (length)}, .iov_count = 1
#define CALL_MESSAGE(message, call_flags)                                                \
    .flags = (call_flags), .iov = (message)->msg_iov, .descriptors = (message)->desc,    \
    .iov_count = (message)->iov_count, .peer = (message)->addr, .data = (message)->data, \
    .context = (message)->context

#define CALL_POST(fid, call_direction, ...) \
    operation_post(fid, &(struct call){.direction = (call_direction), __VA_ARGS__})

#endif
