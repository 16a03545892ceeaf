/* Shared libraries on macOS.
 *
 * A library names the one that defines each symbol it uses (the two-level namespace), so none needs
 * binding again. Code cannot come from a file without a name, so there are no second instances. */
#include "base/os/os.h"

#include <dlfcn.h>
#include <mach-o/loader.h>
#include <mach-o/nlist.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool bale_os_own_path(char *path) {
    static const char anchor = 0;
    Dl_info image;
    return dladdr(&anchor, &image) && realpath(image.dli_fname, path);
}

void bale_os_bind_locally(void *handle, bool apart) { (void)handle, (void)apart; }
void bale_os_bind_self(void) {}
void *bale_os_bound_symbol(void *handle, const char *name) { return dlsym(handle, name); }

/* An image calls another through a section of pointers, whose symbols the indirect table lists. */
typedef struct image {
    const struct mach_header_64 *header;
    uintptr_t slide;
    const struct nlist_64 *symbols;
    const char *names;
    const uint32_t *indirect;
} image;

/* The load command of that kind after `last`, which may be null. */
static const void *next_command(const image *self, const void *last, uint32_t kind) {
    const char *at = (const char *)(self->header + 1), *end = at + self->header->sizeofcmds;
    for (; at < end; at += ((const struct load_command *)at)->cmdsize)
        if ((uintptr_t)at > (uintptr_t)last && ((const struct load_command *)at)->cmd == kind)
            return at;
    return NULL;
}

static const struct segment_command_64 *segment_named(const image *self, const char *name) {
    const struct segment_command_64 *segment = NULL;
    while ((segment = next_command(self, segment, LC_SEGMENT_64)) &&
           strncmp(segment->segname, name, sizeof segment->segname) != 0)
        continue;
    return segment;
}

static bool find_tables(image *self) {
    const struct segment_command_64 *text = segment_named(self, SEG_TEXT),
                                    *links = segment_named(self, SEG_LINKEDIT);
    const struct symtab_command *all = next_command(self, NULL, LC_SYMTAB);
    const struct dysymtab_command *dynamic = next_command(self, NULL, LC_DYSYMTAB);
    if (!text || !links || !all || !dynamic)
        return false;
    self->slide = (uintptr_t)self->header - text->vmaddr;
    const uintptr_t file = self->slide + links->vmaddr - links->fileoff;
    self->symbols = (const void *)(file + all->symoff);
    self->names = (const void *)(file + all->stroff);
    self->indirect = (const void *)(file + dynamic->indirectsymoff);
    return true;
}

/* The loader has made a `sealed` section read-only. A symbol is an underscore and C's name. */
static void redirect_in(const image *self, const struct section_64 *section, bool sealed,
                        const char *name, const void *replacement) {
    const uint32_t type = section->flags & SECTION_TYPE;
    if (type != S_LAZY_SYMBOL_POINTERS && type != S_NON_LAZY_SYMBOL_POINTERS)
        return;
    const void **slots = (const void **)(self->slide + section->addr);
    for (size_t i = 0; i < section->size / sizeof *slots; i++) {
        const uint32_t symbol = self->indirect[section->reserved1 + i];
        if (symbol & (INDIRECT_SYMBOL_LOCAL | INDIRECT_SYMBOL_ABS) ||
            strcmp(self->names + self->symbols[symbol].n_un.n_strx + 1, name) != 0)
            continue;
        void *page = (void *)((uintptr_t)&slots[i] & ~((uintptr_t)getpagesize() - 1));
        if (sealed && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
            return;
        slots[i] = replacement;
        if (sealed)
            mprotect(page, 1, PROT_READ);
    }
}

/* A library's calls of its own functions are direct, and stay as they are. */
void bale_os_redirect_calls(const void *member, const char *name, const void *replacement) {
    Dl_info found;
    image self = {dladdr(member, &found) ? found.dli_fbase : NULL};
    if (!self.header || !find_tables(&self))
        return;
    for (const struct segment_command_64 *segment = NULL;
         (segment = next_command(&self, segment, LC_SEGMENT_64));)
        for (uint32_t i = 0; i < segment->nsects; i++)
            redirect_in(&self, (const struct section_64 *)(segment + 1) + i,
                        segment->flags & SG_READ_ONLY, name, replacement);
}
