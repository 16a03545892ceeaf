/* Which definition a shared library's symbols are bound to.
 *
 * The loader looks in the process's global scope first. Once a Python package has made its own
 * libcurl global, the system's libcurl therefore calls into that copy, and crashes. RTLD_DEEPBIND
 * would prevent it, but it also passes over a preloaded malloc, and the sanitizers refuse it. So a
 * library is loaded as usual, and then each of its relocations that leads to a stranger is pointed
 * to the definition among the library's own dependencies. Two sorts of binding stay as they are:
 * those for what the program itself links, malloc among it, and those for the C++ runtime. */
#include "base/os/os.h"

#include "base/error.h"
#include "base/util.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { MAX_MODULES = 256, MAX_INSTANCES = 12 };

static const char *const stateful[] = {"libhdf5",   "libblosc2", "libopenblas", "libblas.",
                                       "libcblas.", "liblapack", NULL};
/* A preloaded allocator or a sanitizer replaces parts of these, whoever loads them. */
static const char *const runtimes[] = {"libstdc++.", "libc++", "libgcc_s.", "libm.", NULL};

typedef struct range {
    uintptr_t start, end;
} range;

typedef struct module {
    const char *path;
    uintptr_t base;
    const Elf64_Dyn *dynamic;
    range whole, sealed; /* the loader makes the second read-only after relocating */
    int rank;            /* in the order of loading, from 1 for the program */
} module;

/* A module, and all that it depends on. */
typedef struct closure {
    int count;
    module items[MAX_MODULES];
} closure;

static struct instance {
    module first, second;
    void *handle; /* of the second */
} instances[MAX_INSTANCES];
static int instance_count;

static bool contains(range span, const void *address) {
    return (uintptr_t)address >= span.start && (uintptr_t)address < span.end;
}

typedef struct search {
    const void *address;
    int rank;
    module found;
} search;

static int measure(struct dl_phdr_info *info, size_t size, void *user) {
    (void)size;
    search *wanted = user;
    module self = {info->dlpi_name, info->dlpi_addr, .rank = ++wanted->rank};
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        const uintptr_t start = info->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_LOAD)
            self.whole = (range){self.whole.end ? self.whole.start : start, end};
        if (segment->p_type == PT_GNU_RELRO)
            self.sealed = (range){start, end};
        if (segment->p_type == PT_DYNAMIC)
            self.dynamic = (const void *)start;
    }
    if (contains(self.whole, wanted->address))
        wanted->found = self;
    return wanted->found.rank;
}

/* All zero if there is none. */
static module module_at(const void *address) {
    search wanted = {address};
    dl_iterate_phdr(measure, &wanted);
    return wanted.found;
}

static module module_of(void *handle) {
    const struct link_map *map;
    return dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? module_at(map->l_ld) : (module){0};
}

bool bale_os_own_path(char *path) {
    const module self = module_at(runtimes);
    return self.rank && realpath(self.rank > 1 ? self.path : "/proc/self/exe", path);
}

static uintptr_t dynamic_value(const module *self, int64_t tag) {
    const Elf64_Dyn *entry = self->dynamic;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* glibc's loader has added the base to these, unless the section is read-only. */
static const void *dynamic_table(const module *self, int64_t tag) {
    const uintptr_t value = dynamic_value(self, tag), base = self->base;
    return (const void *)(value < base ? value + base : value);
}

static const module *find(const closure *set, const void *address) {
    for (int i = 0; i < set->count; i++)
        if (contains(set->items[i].whole, address))
            return &set->items[i];
    return NULL;
}

static void gather(closure *set, void *handle) {
    const module self = module_of(handle);
    if (!self.whole.end || set->count == MAX_MODULES || find(set, self.dynamic))
        return;
    set->items[set->count++] = self;
    const char *names = dynamic_table(&self, DT_STRTAB);
    for (const Elf64_Dyn *entry = self.dynamic; entry->d_tag != DT_NULL; entry++) {
        void *needed = entry->d_tag == DT_NEEDED
                           ? dlopen(names + entry->d_un.d_val, RTLD_LAZY | RTLD_NOLOAD)
                           : NULL;
        if (needed) {
            gather(set, needed);
            dlclose(needed);
        }
    }
}

static const char *file_name(const module *self) {
    const char *slash = strrchr(self->path, '/');
    return slash ? slash + 1 : self->path;
}

static bool is_among(const module *self, const char *const *prefixes) {
    while (*prefixes && strncmp(file_name(self), *prefixes, strlen(*prefixes)) != 0)
        prefixes++;
    return *prefixes;
}

/* Of the module whose first instance has the address. */
static const struct instance *instance_at(const void *address) {
    for (int i = 0; i < instance_count; i++)
        if (contains(instances[i].first.whole, address))
            return &instances[i];
    return NULL;
}

/* The loader knows a library by its inode and by its path, so it gets a copy of the file, under a
 * path that no later use of the same descriptor spells alike. */
static void add_instance(const module *first) {
    static const char slashes[MAX_INSTANCES + 1] = "////////////";
    char folder[PATH_MAX], path[PATH_MAX] = "";
    const int source = open(first->path, O_RDONLY | O_CLOEXEC);
    const int copy = memfd_create(file_name(first), MFD_CLOEXEC);
    ssize_t sent = source >= 0 && copy >= 0 && realpath("/proc/self/fd", folder) ? 1 : -1;
    while (sent > 0)
        sent = sendfile(copy, source, NULL, 1 << 30);
    if (sent == 0)
        bale_text_append(path, sizeof path, "%s/.%.*s%d", folder, instance_count + 1, slashes,
                         copy);
    void *handle = sent == 0 ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (handle)
        instances[instance_count++] = (struct instance){*first, module_of(handle), handle};
    if (source >= 0)
        close(source);
    if (copy >= 0)
        close(copy);
}

void *bale_os_bound_symbol(void *handle, const char *name) {
    void *symbol = dlsym(handle, name);
    const struct instance *instance = instance_at(symbol);
    return instance ? dlsym(instance->handle, name) : symbol;
}

typedef struct scope {
    void *handle;
    closure own, program;
} scope;

/* Null if the binding may stay. Weak symbols are C++'s, which wants one for the whole process. */
static void *better_binding(const scope *in, const Elf64_Sym *symbol, const char *name,
                            const void *present, bool second) {
    const bool crosses = second && instance_at(present);
    if (!crosses && (ELF64_ST_BIND(symbol->st_info) != STB_GLOBAL || find(&in->own, present)))
        return NULL;
    void *own = dlsym(in->handle, name);
    if (second && instance_at(own))
        return bale_os_bound_symbol(in->handle, name);
    const module *owner = find(&in->own, own);
    return owner && !find(&in->program, own) && !is_among(owner, runtimes) ? own : NULL;
}

static bool holds_address(uint64_t type) {
#if defined __x86_64__
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64;
#elif defined __aarch64__
    return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT || type == R_AARCH64_ABS64;
#else
    (void)type;
    return false;
#endif
}

/* As the loader does it: a last page that is only partly sealed stays writable. */
static bool protect(range sealed, int access) {
    const uintptr_t mask = ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1), start = sealed.start & mask;
    return mprotect((void *)start, (sealed.end & mask) - start, access) == 0;
}

/* The slots are the loader's, and the address sanitizer may have poisoned them as padding. */
__attribute__((no_sanitize("address"))) static void rebind(const module *self, const scope *in,
                                                           bool second) {
    const Elf64_Sym *symbols = dynamic_table(self, DT_SYMTAB);
    const char *names = dynamic_table(self, DT_STRTAB);
    bool unsealed = false;
    for (int calls = 0; calls < 2; calls++) {
        const Elf64_Rela *table = dynamic_table(self, calls ? DT_JMPREL : DT_RELA);
        const size_t count = dynamic_value(self, calls ? DT_PLTRELSZ : DT_RELASZ) / sizeof *table;
        /* Those without a symbol come first, and LLVM has 300,000 of them. */
        for (size_t i = calls ? 0 : dynamic_value(self, DT_RELACOUNT); i < count; i++) {
            if (!holds_address(ELF64_R_TYPE(table[i].r_info)))
                continue;
            const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
            const uintptr_t addend = (uintptr_t)table[i].r_addend;
            void *slot = (void *)(self->base + table[i].r_offset);
            uintptr_t held;
            memcpy(&held, slot, sizeof held);
            const void *present = (void *)(held - addend);
            void *better =
                contains(self->whole, present)
                    ? NULL
                    : better_binding(in, symbol, names + symbol->st_name, present, second);
            held = (uintptr_t)better + addend;
            if (better && (unsealed || (unsealed = protect(self->sealed, PROT_READ | PROT_WRITE))))
                memcpy(slot, &held, sizeof held);
        }
    }
    if (unsealed)
        protect(self->sealed, PROT_READ);
}

void bale_os_bind_locally(void *handle, bool apart) {
    static scope in;
    void *program = dlopen(NULL, RTLD_LAZY);
    const int known = instance_count;
    in.handle = handle;
    in.own.count = in.program.count = 0;
    gather(&in.own, handle);
    gather(&in.program, program);
    dlclose(program);
    for (int i = 0; i < in.own.count; i++) {
        const module *member = &in.own.items[i];
        if (member->rank >= in.own.items[0].rank && !find(&in.program, member->dynamic))
            rebind(member, &in, false);
        if (apart && instance_count < MAX_INSTANCES && is_among(member, stateful) &&
            !instance_at(member->dynamic))
            add_instance(member);
    }
    for (int i = known; i < instance_count; i++)
        rebind(&instances[i].second, &in, true);
    dlerror(); /* forgets the searches that found nothing */
}

void bale_os_bind_self(void) {
    const module self = module_at(runtimes);
    void *handle = self.rank > 1 ? dlopen(self.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (handle) {
        bale_os_bind_locally(handle, false);
        dlclose(handle);
    }
}

__attribute__((no_sanitize("address"))) void
bale_os_redirect_calls(const void *member, const char *name, const void *replacement) {
    const module self = module_at(member);
    if (!self.dynamic || !protect(self.sealed, PROT_READ | PROT_WRITE))
        return;
    const Elf64_Sym *symbols = dynamic_table(&self, DT_SYMTAB);
    const char *names = dynamic_table(&self, DT_STRTAB);
    for (int calls = 0; calls < 2; calls++) { /* code built with -fno-plt has no table of calls */
        const Elf64_Rela *table = dynamic_table(&self, calls ? DT_JMPREL : DT_RELA);
        const size_t count = dynamic_value(&self, calls ? DT_PLTRELSZ : DT_RELASZ) / sizeof *table;
        for (size_t i = 0; i < count; i++)
            if (holds_address(ELF64_R_TYPE(table[i].r_info)) &&
                strcmp(names + symbols[ELF64_R_SYM(table[i].r_info)].st_name, name) == 0)
                *(const void **)(self.base + table[i].r_offset) = replacement;
    }
    protect(self.sealed, PROT_READ);
}
