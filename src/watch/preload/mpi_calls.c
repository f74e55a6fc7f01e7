/* MPI's functions, under both of their names: Fortran bindings call the PMPI_ ones. Each passes its
 * arguments on as they came, to the next function of the same name, so it needs no MPI's header and
 * a site's own tool stays in the chain. Its one call of its own is for the size of a
 * type that a send has just accepted. */
#include "crash.h"
#include "mpi_library.h"
#include "symbols.h"
#include "times.h"

#include "fabdiag/util/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#ifdef DLSYM_VERSION

#define INLINED static inline __attribute__((always_inline))
#define STORE(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)
#define LOAD(place) atomic_load_explicit(&(place), memory_order_relaxed)

enum {
    NO_MPI = 16 /* an error's class in every MPI */
};

union argument {
    uintptr_t word;
    const int *result;
};

static void follow_large_counts(void);

/* False if the process is not being watched. */
__attribute__((cold, noinline)) static bool join(const void *function, bool starts_mpi)
{
    int cause = errno;
    struct watch_page *watched = process_page_so_far();
    watched = starts_mpi || !watched ? process_page() : watched;
    bool has_part = watched && (this_thread.recorder || thread_take_part(&this_thread));
    if (has_part && (starts_mpi || watched->mpi_visibility != MPI_CALLS_SEEN)) {
        mpi_note_calls(watched, function);
        follow_large_counts();
    }
    errno = cause;
    return has_part;
}

INLINED void note_arguments(struct thread *thread, struct mpi_row row,
                            const union argument *arguments)
{
    struct watched_mpi_call *call = &thread->own->mpi;
    if (row.communicator)
        call->communicator = arguments[row.communicator].word;
    if (row.destination)
        call->destination = (int32_t)arguments[row.destination].word;
    if (row.send_tag)
        call->send_tag = (int32_t)arguments[row.send_tag].word;
    if (row.source)
        call->source = (int32_t)arguments[row.source].word;
    if (row.receive_tag)
        call->receive_tag = (int32_t)arguments[row.receive_tag].word;
    if (row.root)
        call->root = (int32_t)arguments[row.root].word;
}

INLINED void note_collective(struct thread *thread, enum mpi_function function, struct mpi_row row,
                             const void *caller)
{
    struct watch_page *watched = thread->watched;
    struct watched_mpi_call *call = &thread->own->mpi;
    if (row.role != MPI_ROLE_COLLECTIVE || !row.communicator ||
        !watch_page_is_world(watched, call->communicator))
        return;
    page_add(&call->world_collectives, 1);
    watched->collectives[watched->collective_count++ % WATCH_COLLECTIVES] =
        (struct watched_collective){function, row.root ? call->root : NONE, (uintptr_t)caller};
}

/* A call within another is a tool's or the library's. One that was left by an exception or a
 * longjmp is over once a call starts no deeper in the stack. */
INLINED bool is_outermost(const struct thread *thread, const void *frame)
{
    return (uintptr_t)frame >= (uintptr_t)thread->mpi_frame;
}

INLINED void count_poll(struct watched_mpi_call *call, bool was_polling, uint64_t pause_ticks)
{
    call->polls = was_polling ? call->polls + 1 : 0;
    call->spaced_polls =
        was_polling ? call->spaced_polls + (pause_ticks >= TICKS_BETWEEN_POLLS) : 0;
}

INLINED void enter(struct thread *thread, enum mpi_function function, struct mpi_row row,
                   const union argument *arguments, const void *frame, const void *caller)
{
    struct watched_mpi_call *call = &thread->own->mpi;
    bool was_polling = LOAD(call->is_polling);
    uint64_t left_ticks = thread->stopwatch.marked_ticks;
    times_mark(thread, was_polling ? STRETCH_AFTER_POLL : STRETCH_WORK);
    if (row.role == MPI_ROLE_POLL)
        count_poll(call, was_polling, thread->stopwatch.marked_ticks - left_ticks);
    thread->mpi_frame = frame;
    thread->is_in_mpi_send = row.send_tag;
    if (row.role != MPI_ROLE_POLL && !was_polling)
        thread->stopwatch.last_peer = 0;
    if (row.role != MPI_ROLE_POLL || !was_polling)
        call->since_ms = page_now_ms(thread->recorder);
    note_arguments(thread, row, arguments);
    note_collective(thread, function, row, caller);
    STORE(call->function, function);
    STORE(call->is_inside, true);
}

INLINED void note_success(struct thread *thread, enum mpi_function function, struct mpi_row row,
                          const void *caller)
{
    struct watched_mpi_call *call = &thread->own->mpi;
    if (function == MPI_FUNCTION_Win_lock || function == MPI_FUNCTION_Win_lock_all)
        page_add(&call->locks, 1);
    if (function == MPI_FUNCTION_Win_unlock || function == MPI_FUNCTION_Win_unlock_all)
        page_add(&call->locks, -1);
    if (row.role == MPI_ROLE_FINALIZE)
        thread->watched->finalize_caller = (uintptr_t)caller;
    if (!row.send_tag || call->destination < 0)
        return;
    thread->own->last_send =
        (struct watched_mpi_send){function,       call->destination,  call->send_tag,
                                  call->since_ms, call->communicator, (uintptr_t)caller};
    if (call->destination < WATCH_MPI_RANKS &&
        watch_page_is_world(thread->watched, call->communicator)) {
        struct watched_mpi_peer *peer = &thread->watched->mpi_peers[call->destination];
        *peer = (struct watched_mpi_peer){peer->sends + 1, call->send_tag};
    }
}

INLINED void leave(struct thread *thread, enum mpi_role role, bool is_progress)
{
    struct watched_mpi_call *call = &thread->own->mpi;
    if (role == MPI_ROLE_INIT) {
        crash_catch_signals(thread->watched);
        times_start(thread);
    } else {
        times_mark(thread, STRETCH_WAIT);
    }
    call->left_ms = page_now_ms(thread->recorder);
    STORE(call->is_polling, !is_progress);
    STORE(call->is_inside, false);
    thread->mpi_frame = NULL;
    thread->is_in_mpi_send = false;
}

/* Of a handle that is a pointer, the half that differs from the null request's. */
INLINED int request_of(struct mpi_row row, const union argument *arguments)
{
    return row.request && arguments[row.request].result ? *arguments[row.request].result : 0;
}

/* MPI_Test says yes to a null request for ever, but replaces only one that has just ended. */
INLINED bool has_found(struct mpi_row row, const union argument *arguments, int request)
{
    const int *result = arguments[row.flag + row.count + row.index].result;
    return row.request ? request_of(row, arguments) != request
                       : result && *result >= (row.index ? 0 : 1);
}

INLINED struct known_request *place_of_request(struct thread *thread, int handle)
{
    return &thread->requests[watch_page_hash((uint32_t)handle) % KNOWN_REQUESTS];
}

/* So that a wait for one request has a peer, whatever the transport. `request` is the one that the
 * call was given. */
INLINED void follow_requests(struct thread *thread, struct mpi_row row,
                             const union argument *arguments, int request, bool is_progress)
{
    const struct watched_mpi_call *call = &thread->own->mpi;
    if (row.request) {
        struct known_request *known = place_of_request(thread, request);
        thread->request_key = known->handle == request ? known->rank_key : 0;
        if (is_progress)
            known->rank_key = 0;
    }
    if (row.new_request && arguments[row.new_request].result) {
        int handle = *arguments[row.new_request].result;
        int32_t rank = row.source ? call->source : call->destination;
        bool is_known = rank >= 0 && rank < INT32_MAX &&
                        watch_page_is_world(thread->watched, call->communicator);
        *place_of_request(thread, handle) = (struct known_request){handle, is_known ? rank + 1 : 0};
    }
}

/* Every send has its count and type in the same places. */
INLINED void count_size(struct thread *thread, const void *function,
                        const union argument *arguments)
{
    struct type_measure *measure = &thread->type_measure;
    int size = 0;
    if (thread->own->mpi.destination < 0)
        return;
    if ((uintptr_t)function - measure->library.start >= measure->library.size)
        *measure = type_measure_for(function);
    if (measure->function && measure->function(arguments[3].word, &size) == 0 && size >= 0)
        page_add(&thread->own
                      ->sizes[watch_page_size_class((uint64_t)size * (uint32_t)arguments[2].word)],
                 1);
}

INLINED void count_return(struct thread *thread)
{
    page_add(&thread->own->mpi.returns, 1);
    if (thread->part == NONE)
        thread->watched->other_progress++;
}

// clang-format off
#define EACH_1(X) X(1)
#define EACH_2(X) EACH_1(X), X(2)
#define EACH_3(X) EACH_2(X), X(3)
#define EACH_4(X) EACH_3(X), X(4)
#define EACH_5(X) EACH_4(X), X(5)
#define EACH_6(X) EACH_5(X), X(6)
#define EACH_7(X) EACH_6(X), X(7)
#define EACH_8(X) EACH_7(X), X(8)
#define EACH_9(X) EACH_8(X), X(9)
#define EACH_10(X) EACH_9(X), X(10)
#define EACH_11(X) EACH_10(X), X(11)
#define EACH_12(X) EACH_11(X), X(12)
#define EACH_13(X) EACH_12(X), X(13)
#define PARAMETER(place) uintptr_t word_##place
#define ARGUMENT(place) word_##place
#define ELEMENT(place) {word_##place}
// clang-format on

#define DEFINE(linkage, name, function, count, ...)                                           \
    linkage int name(EACH_##count(PARAMETER));                                                \
    linkage int name(EACH_##count(PARAMETER))                                                 \
    {                                                                                         \
        static struct binding binding;                                                        \
        const struct mpi_row row = {.role = __VA_ARGS__};                                     \
        const union argument arguments[] = {{0}, EACH_##count(ELEMENT)};                      \
        struct thread *thread = &this_thread;                                                 \
        void *real = LOAD(binding.global);                                                    \
        real = real ? real : binding_find(&binding, #name, __builtin_return_address(0));      \
        if (!real)                                                                            \
            return NO_MPI;                                                                    \
        bool is_watched = (row.role != MPI_ROLE_INIT && thread->recorder) ||                  \
                          join(real, row.role == MPI_ROLE_INIT);                              \
        bool is_shown = is_watched && is_outermost(thread, __builtin_frame_address(0));       \
        if (is_shown)                                                                         \
            enter(thread, function, row, arguments, __builtin_frame_address(0),               \
                  __builtin_return_address(0));                                               \
        int request = request_of(row, arguments);                                             \
        int result = ((__typeof__(&(name)))real)(EACH_##count(ARGUMENT));                     \
        bool is_progress =                                                                    \
            row.role != MPI_ROLE_POLL || (result == 0 && has_found(row, arguments, request)); \
        if (is_watched && is_progress)                                                        \
            count_return(thread);                                                             \
        if (is_shown && result == 0)                                                          \
            note_success(thread, function, row, __builtin_return_address(0));                 \
        if (is_shown && result == 0)                                                          \
            follow_requests(thread, row, arguments, request, is_progress);                    \
        if (is_shown && result == 0 && row.send_tag)                                          \
            count_size(thread, real, arguments);                                              \
        if (is_shown)                                                                         \
            leave(thread, row.role, is_progress);                                             \
        return result;                                                                        \
    }

#define DEFINE_BOTH(name, ...)                                     \
    DEFINE(EXPORTED, MPI_##name, MPI_FUNCTION_##name, __VA_ARGS__) \
    DEFINE(EXPORTED, PMPI_##name, MPI_FUNCTION_##name, __VA_ARGS__)
#define DEFINE_LARGE(name, ...)                                      \
    DEFINE(static, MPI_##name##_c, MPI_FUNCTION_##name, __VA_ARGS__) \
    DEFINE(static, PMPI_##name##_c, MPI_FUNCTION_##name, __VA_ARGS__)

// NOLINTBEGIN(readability-identifier-naming,readability-function-cognitive-complexity)
MPI_FUNCTIONS(DEFINE_BOTH)
MPI_COUNTED_FUNCTIONS(DEFINE_LARGE)
// NOLINTEND(readability-identifier-naming,readability-function-cognitive-complexity)

static void follow_if_large(const struct reference *reference)
{
#define AS_ENTRIES(name, ...) \
    {"MPI_" #name "_c", (void *)MPI_##name##_c}, {"PMPI_" #name "_c", (void *)PMPI_##name##_c},
    static const struct {
        const char *name;
        void *function;
    } large[] = {MPI_COUNTED_FUNCTIONS(AS_ENTRIES)};
    const char *name = reference->name;
    for (size_t i = 0; i < COUNT_OF(large); i++)
        /* Not past a tool that comes before this library. */
        if (strcmp(name, large[i].name) == 0 && *reference->slot &&
            real_dlsym()(RTLD_DEFAULT, name) == real_dlsym()(RTLD_NEXT, name))
            reference_set(reference, large[i].function);
}

/* These are not exported, since programs such as mpi4py test for them to see how new MPI is. */
static void follow_large_counts(void)
{
    mpi_references_visit(follow_if_large, true);
}

static void clear_if_unmet(const struct reference *reference)
{
    if (reference->is_weak && address_is_ours(*reference->slot) &&
        !real_dlsym()(RTLD_NEXT, reference->name))
        reference_set(reference, NULL);
}

/* A program that asks by a weak reference whether it has MPI must get the true answer. */
__attribute__((constructor)) static void clear_weak_references(void)
{
    mpi_references_visit(clear_if_unmet, false);
}

#endif
