#include "image.h"

#include "calls.h"
#include "names.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_FRAMES = 256
};

struct image {
    struct names *names;
    pid_t process;
    char executable[PATH_MAX];
    Dwfl *session;
    const struct snapshot *snapshot; /* while it is being unwound */
};

struct images {
    struct names *names;
    ARRAY(struct image *) all;
};

struct images *images_create(void)
{
    /* libdw would otherwise ask a server for debugging information, from every node. */
    unsetenv("DEBUGINFOD_URLS");
    struct images *images = NEW(struct images);
    images->names = names_create();
    return images;
}

void images_free(struct images *images)
{
    names_free(images->names);
    ARRAY_EACH(image, images->all) {
        dwfl_end((*image)->session);
        free(*image);
    }
    free(images->all.items);
    free(images);
}

/* By way of /proc, the program is found after it has been rebuilt, and a library in a container. */
static int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                    char **file_name, Elf **elf)
{
    const struct image *image = *data;
    if (!image || *name != '/' || text_starts_with(name, "/dev/"))
        return dwfl_linux_proc_find_elf(module, data, name, base, file_name, elf);
    char *path = text_equal(name, image->executable)
                     ? text_format("/proc/%d/exe", (int)image->process)
                     : text_format("/proc/%d/root%s", (int)image->process, name);
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    free(path);
    if (file < 0)
        return dwfl_linux_proc_find_elf(module, data, name, base, file_name, elf);
    *file_name = text_copy(name);
    return file;
}

static int note_image(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                      void *image)
{
    (void)module;
    (void)name;
    (void)base;
    *data = image;
    return DWARF_CB_OK;
}

/* libdw insists on this one, but calls get_thread instead. */
static pid_t list_no_thread(Dwfl *session, void *image, void **thread_argument)
{
    (void)session;
    (void)image;
    (void)thread_argument;
    return 0;
}

static bool get_thread(Dwfl *session, pid_t thread, void *image, void **thread_argument)
{
    (void)session;
    (void)thread;
    *thread_argument = image;
    return true;
}

static bool read_word(Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *image)
{
    (void)session;
    return snapshot_read_word(((struct image *)image)->snapshot, address, word);
}

static bool set_registers(Dwfl_Thread *thread, void *image)
{
    const struct registers *registers = &((struct image *)image)->snapshot->registers;
    for (int number = 0; number < MOST_REGISTERS; number++)
        if (registers->known >> number & 1)
            dwfl_thread_state_registers(thread, number, 1, &registers->values[number]);
    dwfl_thread_state_register_pc(thread, registers->pc);
    return true;
}

/* Left to choose, libdw would take any mapped file for the sample of the machine's kind. */
static Elf *find_own_elf(const struct image *image)
{
    Dwarf_Addr bias = 0;
    Dwfl_Module *module = names_find_module(image->session, image->executable);
    return module ? dwfl_module_getelf(module, &bias) : NULL;
}

struct image *image_open(struct images *images, pid_t process, struct error *error)
{
    static const Dwfl_Callbacks files = {.find_elf = find_elf,
                                         .find_debuginfo = dwfl_standard_find_debuginfo};
    static const Dwfl_Thread_Callbacks threads = {.next_thread = list_no_thread,
                                                  .get_thread = get_thread,
                                                  .memory_read = read_word,
                                                  .set_initial_registers = set_registers};
    struct image *image = NEW(struct image);
    *image = (struct image){images->names, process, .session = allocated(dwfl_begin(&files))};
    ARRAY_PUSH(images->all, image);
    if (readlink(phrase("/proc/%d/exe", (int)process).text, image->executable,
                 sizeof image->executable - 1) > 0 &&
        dwfl_linux_proc_report(image->session, process) == 0 &&
        dwfl_report_end(image->session, NULL, NULL) == 0 &&
        dwfl_getmodules(image->session, note_image, image, 0) == 0 &&
        dwfl_attach_state(image->session, find_own_elf(image), process, &threads, image))
        return image;
    error_describe(error, NULL, "its program and libraries cannot be read");
    return NULL;
}

uint64_t image_find_symbol(struct image *image, const char *module_part, const char *symbol)
{
    return names_find_symbol(image->session, module_part, symbol);
}

struct walk {
    uint64_t addresses[MOST_FRAMES]; /* each within an instruction */
    size_t count;
};

static int take_frame(Dwfl_Frame *frame, void *argument)
{
    struct walk *walk = argument;
    Dwarf_Addr pc = 0;
    bool is_next_instruction = false;
    if (walk->count == MOST_FRAMES || !dwfl_frame_pc(frame, &pc, &is_next_instruction))
        return DWARF_CB_ABORT;
    walk->addresses[walk->count++] = is_next_instruction ? pc : pc - 1;
    return DWARF_CB_OK;
}

static void add_frames(struct image *image, uint64_t address, struct thread_stack *thread)
{
    names_add_frames(image->names, dwfl_addrmodule(image->session, address), address,
                     image->executable, thread);
}

/* An MPI function that ends in a jump leaves no frame, but its caller's instruction names it. */
static void restore_mpi_frame(struct image *image, uint64_t call, struct thread_stack *thread)
{
    struct thread_stack callee = {0};
    uint64_t address = machine_called_address(image->process, call + 1);
    if (address)
        add_frames(image, address, &callee);
    struct stack_frame *frame =
        callee.frames.count ? &callee.frames.items[callee.frames.count - 1] : NULL;
    if (frame && *calls_mpi_name(frame).text) {
        frame->line = 0;
        ARRAY_PUSH(thread->frames, stack_frame_copy(frame));
    }
    thread_stack_free(&callee);
}

static bool has_mpi_frame(const struct thread_stack *thread)
{
    int call = calls_find(thread);
    return call >= 0 && *calls_mpi_name(&thread->frames.items[call]).text;
}

/* libdw ends without an error where it lacks a register, so only the last frame tells. */
static bool is_outermost(struct image *image, uint64_t address)
{
    Dwarf_Addr bias = 0;
    Dwarf_Frame *rules = NULL;
    Dwfl_Module *module = dwfl_addrmodule(image->session, address);
    Dwarf_CFI *table = module ? dwfl_module_eh_cfi(module, &bias) : NULL;
    if (!table || dwarf_cfi_addrframe(table, address - bias, &rules) != 0)
        return false;
    Dwarf_Op room[3];
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    bool has_no_caller = dwarf_frame_register(rules, dwarf_frame_info(rules, NULL, NULL, NULL),
                                              room, &operations, &count) == 0 &&
                         !count && operations == room;
    free(rules);
    return has_no_caller;
}

/* Returns whether it is whole. */
static bool walk_stack(struct image *image, const struct snapshot *snapshot, struct walk *walk)
{
    walk->count = 0;
    image->snapshot = snapshot;
    dwfl_getthread_frames(image->session, snapshot->thread, take_frame, walk);
    return walk->count == MOST_FRAMES ||
           (walk->count && is_outermost(image, walk->addresses[walk->count - 1]));
}

bool image_unwind(struct image *image, const struct snapshot *snapshot, struct thread_stack *thread)
{
    struct walk walk;
    bool is_whole = walk_stack(image, snapshot, &walk);
    for (size_t i = 0; i < walk.count; i++) {
        if (i && !has_mpi_frame(thread))
            restore_mpi_frame(image, walk.addresses[i], thread);
        add_frames(image, walk.addresses[i], thread);
    }
    return is_whole;
}

/* 0 if it is not known. */
static uint64_t start_of_function(struct image *image, uint64_t address)
{
    Dwfl_Module *module = dwfl_addrmodule(image->session, address);
    GElf_Off offset = 0;
    GElf_Sym symbol;
    return module && dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL) &&
                   offset < symbol.st_size
               ? address - offset
               : 0;
}

/* The pointer is that of the function at which unwinding ends, and lies just below its return
 * address. That is known by a call of this very function, and by leading to the outermost frame. */
bool image_find_frame_pointer(struct image *image, struct snapshot *snapshot)
{
    struct walk walk;
    struct registers known = snapshot->registers;
    walk_stack(image, snapshot, &walk);
    uint64_t function = walk.count ? start_of_function(image, walk.addresses[walk.count - 1]) : 0;
    uint64_t end = snapshot->stack_start + snapshot->stack_size;
    for (uint64_t at = known.sp, word = 0; function && at < end; at += sizeof word) {
        if (!snapshot_read_word(snapshot, at, &word) || !dwfl_addrmodule(image->session, word) ||
            machine_called_address(image->process, word) != function)
            continue;
        machine_set_frame_pointer(&snapshot->registers, at - sizeof word);
        if (walk_stack(image, snapshot, &walk))
            return true;
    }
    snapshot->registers = known;
    return false;
}

void images_name_in_file(struct images *images, const char *path, uint64_t offset,
                         struct thread_stack *thread)
{
    static const Dwfl_Callbacks files = {.find_debuginfo = dwfl_standard_find_debuginfo};
    struct image *image = NEW(struct image);
    *image = (struct image){images->names, .session = allocated(dwfl_begin(&files))};
    ARRAY_PUSH(images->all, image);
    Dwfl_Module *module = dwfl_report_elf(image->session, path, path, -1, 0, true);
    Dwarf_Addr start = 0;
    if (module && dwfl_report_end(image->session, NULL, NULL) == 0 &&
        dwfl_module_info(module, NULL, &start, NULL, NULL, NULL, NULL, NULL))
        add_frames(image, start + offset, thread);
}
