#include "symbols.h"

#include "fabdiag/util/memory.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as numbers

static uintptr_t dynamic_value(const ElfW(Dyn) * entry, ElfW(Sxword) tag)
{
    while (entry && entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry && entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The loader relocates these, except where the section is read-only. */
static const void *dynamic_table(const ElfW(Dyn) * dynamic, uintptr_t base, ElfW(Sxword) tag)
{
    uintptr_t value = dynamic_value(dynamic, tag);
    return (const void *)(value && value < base ? base + value : value);
}

#ifdef DLSYM_VERSION
static bool is_same_name(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

static void *function_of_file(const struct link_map *file, const char *name)
{
    const uint32_t *table = dynamic_table(file->l_ld, file->l_addr, DT_GNU_HASH);
    const ElfW(Sym) *symbols = dynamic_table(file->l_ld, file->l_addr, DT_SYMTAB);
    const char *names = dynamic_table(file->l_ld, file->l_addr, DT_STRTAB);
    if (!table || !table[0])
        return NULL;
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (uint8_t)*letter;
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    const uint32_t *chains = buckets + table[0];
    for (uint32_t index = buckets[hash % table[0]]; index;
         index = chains[index - table[1]] & 1 ? 0 : index + 1)
        if (symbols[index].st_shndx != SHN_UNDEF &&
            is_same_name(names + symbols[index].st_name, name))
            return (void *)(file->l_addr + symbols[index].st_value);
    return NULL;
}

/* With both of the loader's ways replaced, only its tables are left. The C library is the file that
 * has both functions; before version 2.34 that was libdl. */
version_finder *real_dlvsym(void)
{
    static version_finder *_Atomic found;
    for (const struct link_map *file = _r_debug.r_map; !found && file; file = file->l_next)
        if (function_of_file(file, "dlinfo") && function_of_file(file, "dlmopen"))
            found = (version_finder *)function_of_file(file, "dlvsym");
    return found;
}

symbol_finder *real_dlsym(void)
{
    static symbol_finder *_Atomic found;
    if (!found)
        found = (symbol_finder *)real_dlvsym()(RTLD_NEXT, "dlsym", DLSYM_VERSION);
    return found;
}
#else
symbol_finder *real_dlsym(void)
{
    return dlsym;
}
#endif

static const ElfW(Phdr) *
    segment_holding(const struct dl_phdr_info *file, ElfW(Word) type, const void *address)
{
    for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
         part++)
        if (part->p_type == type &&
            (uintptr_t)address - file->dlpi_addr - part->p_vaddr < part->p_memsz)
            return part;
    return NULL;
}

struct file_search {
    const void *address; /* that the file holds; or NULL, to go by its place */
    size_t place;
    struct dl_phdr_info file;
};

static int try_file(struct dl_phdr_info *file, size_t size, void *context)
{
    (void)size;
    struct file_search *search = context;
    search->file = (struct dl_phdr_info){.dlpi_addr = file->dlpi_addr,
                                         .dlpi_name = file->dlpi_name,
                                         .dlpi_phdr = file->dlpi_phdr,
                                         .dlpi_phnum = file->dlpi_phnum};
    return search->address ? segment_holding(file, PT_LOAD, search->address) != NULL
                           : search->place-- == 0;
}

/* The loader holds a lock while it lists the files, under which dlopen could deadlock. So each is
 * copied out first. */
static bool find_file(const void *address, size_t place, struct dl_phdr_info *file)
{
    struct file_search search = {address, .place = place};
    bool is_found = dl_iterate_phdr(try_file, &search);
    *file = search.file;
    return is_found;
}

bool address_is_ours(const void *address)
{
    struct dl_phdr_info file;
    return find_file((const void *)address_is_ours, 0, &file) &&
           segment_holding(&file, PT_LOAD, address);
}

void *symbol_in(const char *library, const char *name)
{
    void *handle = *library ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *found = handle ? real_dlsym()(handle, name) : NULL;
    if (handle)
        dlclose(handle);
    dlerror();
    return address_is_ours(found) ? NULL : found;
}

void *symbol_for(const void *caller, const char *name)
{
    struct dl_phdr_info file;
    void *found = real_dlsym()(RTLD_NEXT, name);
    dlerror();
    return !found && find_file(caller, 0, &file) ? symbol_in(file.dlpi_name, name) : found;
}

void *symbol_anywhere(const char *name)
{
    struct dl_phdr_info file;
    void *found = NULL;
    for (size_t place = 0; !found && find_file(NULL, place, &file); place++)
        found = symbol_in(file.dlpi_name, name);
    return found;
}

struct segment segment_of(const void *address)
{
    struct dl_phdr_info file;
    if (!find_file(address, 0, &file))
        return (struct segment){(uintptr_t)address, 1};
    const ElfW(Phdr) *part = segment_holding(&file, PT_LOAD, address);
    return (struct segment){file.dlpi_addr + part->p_vaddr, part->p_memsz};
}

bool file_has_text(const void *address, const char *text)
{
    struct dl_phdr_info file;
    size_t count = find_file(address, 0, &file) ? file.dlpi_phnum : 0;
    for (const ElfW(Phdr) *part = file.dlpi_phdr; part < file.dlpi_phdr + count; part++)
        if (part->p_type == PT_LOAD && (part->p_flags & (PF_R | PF_W)) == PF_R &&
            memmem((const void *)(file.dlpi_addr + part->p_vaddr), part->p_filesz, text,
                   strlen(text)))
            return true;
    return false;
}

#ifdef DLSYM_VERSION
static bool holds_plain_address(const ElfW(Rela) * relocation)
{
    uint32_t type = ELF64_R_TYPE(relocation->r_info);
#ifdef __x86_64__
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64;
#else
    return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT || type == R_AARCH64_ABS64;
#endif
}

static void visit_table(const struct dl_phdr_info *file, const ElfW(Dyn) * dynamic, bool of_calls,
                        void (*visit)(const struct reference *reference))
{
    uintptr_t base = file->dlpi_addr;
    const ElfW(Sym) *symbols = dynamic_table(dynamic, base, DT_SYMTAB);
    const char *names = dynamic_table(dynamic, base, DT_STRTAB);
    const ElfW(Rela) *table = dynamic_table(dynamic, base, of_calls ? DT_JMPREL : DT_RELA);
    size_t count = dynamic_value(dynamic, of_calls ? DT_PLTRELSZ : DT_RELASZ) / sizeof *table;
    for (size_t i = of_calls ? 0 : dynamic_value(dynamic, DT_RELACOUNT); table && i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        const char *name = names + symbol->st_name;
        if (holds_plain_address(&table[i]) && symbol->st_shndx == SHN_UNDEF &&
            strncmp(name + (*name == 'P'), "MPI_", strlen("MPI_")) == 0)
            visit(&(struct reference){name, ELF64_ST_BIND(symbol->st_info) == STB_WEAK,
                                      (void **)(base + table[i].r_offset), file});
    }
}

void mpi_references_visit(void (*visit)(const struct reference *reference), bool has_threads)
{
    struct dl_phdr_info file;
    for (size_t place = 0; find_file(NULL, place, &file); place++) {
        /* Opening it waits for a thread that is loading it, and keeps one from unloading it. */
        void *handle =
            has_threads ? dlopen(place ? file.dlpi_name : NULL, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        for (size_t i = 0; (handle || !has_threads) && i < file.dlpi_phnum; i++) {
            if (file.dlpi_phdr[i].p_type != PT_DYNAMIC)
                continue;
            const ElfW(Dyn) *dynamic = (const void *)(file.dlpi_addr + file.dlpi_phdr[i].p_vaddr);
            visit_table(&file, dynamic, false, visit);
            visit_table(&file, dynamic, true, visit);
        }
        if (handle)
            dlclose(handle);
    }
    dlerror();
}

void reference_set(const struct reference *reference, void *function)
{
    uintptr_t size = (uintptr_t)sysconf(_SC_PAGESIZE);
    char *page = (char *)reference->slot - (uintptr_t)reference->slot % size;
    const ElfW(Phdr) *part = segment_holding(reference->file, PT_LOAD, reference->slot);
    /* The loader protects only the pages that end within that part. */
    bool is_protected = segment_holding(reference->file, PT_GNU_RELRO, page + size - 1);
    if (!part || !(part->p_flags & PF_W) ||
        (is_protected && mprotect(page, size, PROT_READ | PROT_WRITE) != 0))
        return;
    *reference->slot = function;
    if (is_protected)
        mprotect(page, size, PROT_READ);
}
#endif

// NOLINTEND(performance-no-int-to-ptr)
