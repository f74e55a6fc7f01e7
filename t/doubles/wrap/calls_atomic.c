#include "calls.h"
#include "operation.h"

struct array {
    const struct fi_ioc *pieces;
    void **descriptors;
    size_t count;
};

/* By enum fi_datatype. The last ones are missing from older headers. */
static const size_t element_sizes[] = {1,
                                       1,
                                       2,
                                       2,
                                       4,
                                       4,
                                       8,
                                       8,
                                       sizeof(float),
                                       sizeof(double),
                                       2 * sizeof(float),
                                       2 * sizeof(double),
                                       sizeof(long double),
                                       2 * sizeof(long double),
                                       16,
                                       16,
                                       2,
                                       2,
                                       1,
                                       1};

static ssize_t post(struct fid_ep *fid, struct call call, const struct array *arrays)
{
    struct iovec iov[OPERATION_IOV_LIMIT];
    void *descriptors[OPERATION_IOV_LIMIT];
    if ((size_t)call.atomic.type >= sizeof element_sizes / sizeof *element_sizes)
        return -FI_EOPNOTSUPP;
    call.atomic.element_size = element_sizes[call.atomic.type];
    call.direction = arrays[ATOMIC_RESULTS].count ? FI_READ : FI_WRITE;
    call.iov = iov;
    call.descriptors = descriptors;
    int first = call.atomic.op == FI_ATOMIC_READ ? ATOMIC_RESULTS : ATOMIC_OPERANDS;
    for (int which = first; which < ATOMIC_ARRAY_COUNT; which++) {
        const struct array *array = &arrays[which];
        if (array->count > OPERATION_IOV_LIMIT - call.iov_count)
            return -FI_EINVAL;
        call.atomic.piece_counts[which] = array->count;
        for (size_t i = 0; i < array->count; i++, call.iov_count++) {
            iov[call.iov_count] = (struct iovec){array->pieces[i].addr,
                                                 array->pieces[i].count * call.atomic.element_size};
            descriptors[call.iov_count] = array->descriptors ? array->descriptors[i] : NULL;
        }
    }
    return operation_post(fid, &call);
}

/* All the calls name their parameters alike. */
#define TARGET_PARAMETERS \
    fi_addr_t peer, uint64_t address, uint64_t key, enum fi_datatype type, enum fi_op op
#define TARGET .peer = peer, .remote_address = address, .key = key, .atomic = {type, op}
#define ARRAYS(...) ((const struct array[ATOMIC_ARRAY_COUNT]){__VA_ARGS__})
#define WHOLE(buffer, descriptor)                                   \
    {                                                               \
        &(struct fi_ioc){(void *)(buffer), count}, &(descriptor), 1 \
    }
#define POST(...) \
    post(fid, (struct call){TARGET, .default_flags = true, .context = context}, ARRAYS(__VA_ARGS__))

static ssize_t inject(struct fid_ep *fid, const void *buffer, size_t count, TARGET_PARAMETERS)
{
    void *descriptor = NULL;
    return post(fid, (struct call){TARGET, .injected = true}, ARRAYS(WHOLE(buffer, descriptor)));
}

static ssize_t update_buffer(struct fid_ep *fid, const void *buffer, size_t count, void *descriptor,
                             TARGET_PARAMETERS, void *context)
{
    return POST(WHOLE(buffer, descriptor));
}

static ssize_t fetch_buffer(struct fid_ep *fid, const void *buffer, size_t count, void *descriptor,
                            void *result, void *result_descriptor, TARGET_PARAMETERS, void *context)
{
    return POST(WHOLE(buffer, descriptor), {0}, WHOLE(result, result_descriptor));
}

static ssize_t compare_buffer(struct fid_ep *fid, const void *buffer, size_t count,
                              void *descriptor, const void *compare, void *compare_descriptor,
                              void *result, void *result_descriptor, TARGET_PARAMETERS,
                              void *context)
{
    return POST(WHOLE(buffer, descriptor), WHOLE(compare, compare_descriptor),
                WHOLE(result, result_descriptor));
}

#define VECTOR_PARAMETERS(name) \
    const struct fi_ioc *name##_pieces, void **name##_descriptors, size_t name##_count
/* libfabric leaves out the const for results. */
#define RESULT_PARAMETERS \
    struct fi_ioc *result_pieces, void **result_descriptors, size_t result_count
#define VECTOR(name)                                    \
    {                                                   \
        name##_pieces, name##_descriptors, name##_count \
    }

static ssize_t update_vector(struct fid_ep *fid, VECTOR_PARAMETERS(operand), TARGET_PARAMETERS,
                             void *context)
{
    return POST(VECTOR(operand));
}

static ssize_t fetch_vector(struct fid_ep *fid, VECTOR_PARAMETERS(operand), RESULT_PARAMETERS,
                            TARGET_PARAMETERS, void *context)
{
    return POST(VECTOR(operand), {0}, VECTOR(result));
}

static ssize_t compare_vector(struct fid_ep *fid, VECTOR_PARAMETERS(operand),
                              VECTOR_PARAMETERS(compare), RESULT_PARAMETERS, TARGET_PARAMETERS,
                              void *context)
{
    return POST(VECTOR(operand), VECTOR(compare), VECTOR(result));
}

static ssize_t compare_message(struct fid_ep *fid, const struct fi_msg_atomic *message,
                               VECTOR_PARAMETERS(compare), RESULT_PARAMETERS, uint64_t flags)
{
    if (message->rma_iov_count != 1)
        return -FI_EINVAL;
    struct call call = {.atomic = {message->datatype, message->op},
                        .flags = flags,
                        .peer = message->addr,
                        .data = message->data,
                        .remote_address = message->rma_iov->addr,
                        .key = message->rma_iov->key,
                        .context = message->context};
    return post(fid, call,
                ARRAYS({message->msg_iov, message->desc, message->iov_count}, VECTOR(compare),
                       VECTOR(result)));
}

static ssize_t fetch_message(struct fid_ep *fid, const struct fi_msg_atomic *message,
                             RESULT_PARAMETERS, uint64_t flags)
{
    return compare_message(fid, message, NULL, NULL, 0, result_pieces, result_descriptors,
                           result_count, flags);
}

static ssize_t update_message(struct fid_ep *fid, const struct fi_msg_atomic *message,
                              uint64_t flags)
{
    return fetch_message(fid, message, NULL, NULL, 0, flags);
}

static int update_limit(struct fid_ep *fid, enum fi_datatype type, enum fi_op op, size_t *count)
{
    return fi_atomicvalid(((struct object *)fid)->base.ep, type, op, count);
}

static int fetch_limit(struct fid_ep *fid, enum fi_datatype type, enum fi_op op, size_t *count)
{
    return fi_fetch_atomicvalid(((struct object *)fid)->base.ep, type, op, count);
}

static int compare_limit(struct fid_ep *fid, enum fi_datatype type, enum fi_op op, size_t *count)
{
    return fi_compare_atomicvalid(((struct object *)fid)->base.ep, type, op, count);
}

const struct fi_ops_atomic calls_atomic = {
    .size = sizeof calls_atomic,
    .write = update_buffer,
    .writev = update_vector,
    .writemsg = update_message,
    .inject = inject,
    .readwrite = fetch_buffer,
    .readwritev = fetch_vector,
    .readwritemsg = fetch_message,
    .compwrite = compare_buffer,
    .compwritev = compare_vector,
    .compwritemsg = compare_message,
    .writevalid = update_limit,
    .readwritevalid = fetch_limit,
    .compwritevalid = compare_limit,
};
