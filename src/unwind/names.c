#include "names.h"

#include "calls.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

struct module {
    Dwfl_Module *handle;
    const char *path;
    Dwarf_Addr start;
    Dwarf_Addr end;
};

struct names {
    ARRAY(struct module) modules;
    ARRAY(struct thread_stack) answers;
    json_t *answer_places; /* by "MODULE OFFSET" */
    char *(*demangle)(const char *name, char *buffer, size_t *size, int *status);
};

struct names *names_create(void)
{
    struct names *names = NEW(struct names);
    names->answer_places = json_object();
    /* A node that runs C++ programs has it. */
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    void *function = library ? dlsym(library, "__cxa_demangle") : NULL;
    memcpy(&names->demangle, &function, sizeof function);
    return names;
}

void names_free(struct names *names)
{
    ARRAY_EACH(answer, names->answers)
        thread_stack_free(answer);
    free(names->answers.items);
    free(names->modules.items);
    json_decref(names->answer_places);
    free(names);
}

static struct module describe_module(Dwfl_Module *handle)
{
    struct module module = {.handle = handle};
    module.path =
        dwfl_module_info(handle, NULL, &module.start, &module.end, NULL, NULL, NULL, NULL);
    return module;
}

static size_t first_module_like(struct names *names, struct module module)
{
    ARRAY_EACH(each, names->modules)
        if (each->end - each->start == module.end - module.start &&
            text_equal(each->path, module.path))
            return (size_t)(each - names->modules.items);
    ARRAY_PUSH(names->modules, module);
    return names->modules.count - 1;
}

/* Without a symbol's version, and MPI's functions by the names that programs use. */
static char *make_readable(const struct names *names, const char *symbol)
{
    symbol = !symbol ? "" : symbol + text_starts_with(symbol, "PMPI_");
    char *name = text_format("%.*s", (int)strcspn(symbol, "@"), symbol);
    char *demangled = names->demangle && text_starts_with(name, "_Z")
                          ? names->demangle(name, NULL, NULL, &(int){0})
                          : NULL;
    if (demangled)
        free(name);
    return demangled ? demangled : name;
}

static const char *text_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : 0;
}

/* Only C++'s linkage name has the class and namespace. */
static const char *function_name(const struct names *names, Dwarf_Die *function)
{
    const char *linked = text_attribute(function, DW_AT_linkage_name);
    return names->demangle && linked && text_starts_with(linked, "_Z")
               ? linked
               : text_attribute(function, DW_AT_name);
}

/* clang writes no index of addresses, without which libdw finds no unit. */
static Dwarf_Die *find_unit(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

enum {
    MOST_SCOPES = 64
};

/* The functions that contain an address, outermost first. */
struct scopes {
    Dwarf_Die functions[MOST_SCOPES];
    size_t count;
};

/* Fortran's modules and C++'s namespaces have no addresses, and a nested function, as OpenMP makes
 * them, lies outside those of its parent. */
static bool find_scopes(Dwarf_Die *parent, Dwarf_Addr address, int depth, struct scopes *scopes)
{
    Dwarf_Die child;
    for (int end = depth == MOST_SCOPES || dwarf_child(parent, &child); !end;
         end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        bool may_hold_code = is_function || tag == DW_TAG_lexical_block || tag == DW_TAG_module ||
                             tag == DW_TAG_namespace;
        bool contains = is_function && dwarf_haspc(&child, address) > 0;
        if (contains)
            scopes->functions[scopes->count++] = child;
        if ((may_hold_code && find_scopes(&child, address, depth + 1, scopes)) || contains)
            return true;
    }
    return false;
}

struct source_line {
    const char *file;
    int line;
};

static struct source_line find_call_site(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Files *files = NULL;
    return (struct source_line){
        dwarf_getsrcfiles(unit, &files, NULL) == 0
            ? dwarf_filesrc(files, number_attribute(inlined, DW_AT_call_file), NULL, NULL)
            : NULL,
        (int)number_attribute(inlined, DW_AT_call_line)};
}

static void add_frame(const struct names *names, const struct module *module, const char *function,
                      struct source_line source, struct thread_stack *answer)
{
    const char *file_name = basename(module->path);
    int length = (int)(strlen(file_name) -
                       (text_ends_with(file_name, " (deleted)") ? strlen(" (deleted)") : 0));
    /* "[vdso: PID]" would differ in every process. */
    char *name = *file_name == '[' ? text_copy("[vdso]") : text_format("%.*s", length, file_name);
    ARRAY_PUSH(answer->frames, (struct stack_frame){make_readable(names, function),
                                                    text_copy(source.file ? source.file : ""),
                                                    source.file ? source.line : 0, name, false});
}

static struct thread_stack look_up(const struct names *names, const struct module *module,
                                   Dwarf_Addr address)
{
    struct thread_stack answer = {0};
    struct source_line source = {0};
    struct scopes scopes = {.count = 0};
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = find_unit(module->handle, address, &bias);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    if (line && dwarf_lineno(line, &source.line) == 0)
        source.file = dwarf_linesrc(line, NULL, NULL);
    if (unit)
        find_scopes(unit, address - bias, 0, &scopes);
    for (; scopes.count > 1; scopes.count--) {
        Dwarf_Die *inlined = &scopes.functions[scopes.count - 1];
        add_frame(names, module, function_name(names, inlined), source, &answer);
        source = find_call_site(unit, inlined);
    }
    const char *host = scopes.count ? function_name(names, scopes.functions) : NULL;
    GElf_Off offset = 0;
    GElf_Sym symbol;
    /* In a stripped file, the nearest symbol may be a label that has nothing to do with it. */
    if (!host &&
        (host = dwfl_module_addrinfo(module->handle, address, &offset, &symbol, NULL, NULL, NULL)))
        host = offset < symbol.st_size ? host : NULL;
    add_frame(names, module, host, source, &answer);
    return answer;
}

void names_add_frames(struct names *names, Dwfl_Module *module, uint64_t address,
                      const char *executable, struct thread_stack *thread)
{
    if (!module) {
        ARRAY_PUSH(thread->frames, (struct stack_frame){text_copy(""), text_copy(""), 0,
                                                        text_copy("[anonymous]"), false});
        return;
    }
    struct module own = describe_module(module);
    size_t index = first_module_like(names, own);
    const struct module *first = &names->modules.items[index];
    struct phrase key = phrase("%zu %" PRIx64, index, address - own.start);
    if (!json_object_get(names->answer_places, key.text)) {
        json_set_integer(names->answer_places, key.text, (int64_t)names->answers.count);
        ARRAY_PUSH(names->answers, look_up(names, first, address - own.start + first->start));
    }
    ARRAY_EACH(frame,
               names->answers.items[json_get_integer(names->answer_places, key.text)].frames) {
        frame->is_program = calls_is_program(frame, text_equal(own.path, executable));
        ARRAY_PUSH(thread->frames, stack_frame_copy(frame));
    }
}

struct search {
    const char *name;
    const char *symbol;
    Dwfl_Module *module;
    uint64_t address;
};

static int match_path(Dwfl_Module *module, void **data, const char *path, Dwarf_Addr base,
                      void *argument)
{
    (void)data;
    (void)base;
    struct search *search = argument;
    search->module = text_equal(path, search->name) ? module : NULL;
    return search->module ? DWARF_CB_ABORT : DWARF_CB_OK;
}

Dwfl_Module *names_find_module(Dwfl *session, const char *path)
{
    struct search search = {.name = path};
    dwfl_getmodules(session, match_path, &search, 0);
    return search.module;
}

static int match_symbol(Dwfl_Module *module, void **data, const char *path, Dwarf_Addr base,
                        void *argument)
{
    (void)data;
    (void)base;
    struct search *search = argument;
    int count = strstr(basename(path), search->name) ? dwfl_module_getsymtab(module) : 0;
    for (int i = 0; i < count && !search->address; i++) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        GElf_Word section = SHN_UNDEF;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &address, &section, NULL, NULL);
        if (section != SHN_UNDEF && text_equal(name, search->symbol))
            search->address = address;
    }
    return search->address ? DWARF_CB_ABORT : DWARF_CB_OK;
}

uint64_t names_find_symbol(Dwfl *session, const char *module_part, const char *symbol)
{
    struct search search = {.name = module_part, .symbol = symbol};
    dwfl_getmodules(session, match_symbol, &search, 0);
    return search.address;
}
