#include "base/memory.h"

#include "base/context.h"
#include "base/os/os.h"
#include "base/spares.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, OVERHEAD = ALIGNMENT + BALE_SLACK };

/* Small pages are slow to touch, so an end that nearly fills a huge one gets all of it. */
static size_t mapped_length(size_t size) {
    const size_t whole = (size_t)bale_round_up((int64_t)size, BALE_HUGE_PAGE);
    return whole - size <= size / 16 ? whole : (size_t)bale_round_up((int64_t)size, 64 * BALE_KIB);
}

/* malloc gives the system only the end of its heap, which one live block can pin. So it is asked to
 * give back the rest whenever this much of what it gave has been freed, and not asked for again. */
#define MOST_IDLE (32 * BALE_MIB)
#define LEAST_COUNTED ((size_t)BALE_KIB)
static atomic_llong idle;

static void *heap_allocate(size_t size) {
    if (size >= LEAST_COUNTED && idle > 0)
        idle -= (long long)size;
    return size <= BALE_LARGEST_SPARE ? bale_spare_allocate(size) : malloc(size);
}

static void heap_release(void *memory, size_t size) {
    if (size > BALE_LARGEST_SPARE || !bale_spare_keep(memory, size))
        free(memory);
    if (size >= LEAST_COUNTED && atomic_fetch_add(&idle, (long long)size) > MOST_IDLE) {
        idle = 0;
        bale_os_trim_heap();
    }
}

static void *system_allocate(void *user, size_t size) {
    (void)user;
    if (size < BALE_HUGE_PAGE)
        return heap_allocate(size);
    if (size > INT64_MAX / 2)
        return NULL;
    /* Only aligned ranges become huge pages: map one page more, and cut both ends. */
    size_t length = mapped_length(size);
    char *start = mmap(NULL, length + BALE_HUGE_PAGE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t lead = -(uintptr_t)start % BALE_HUGE_PAGE;
    if (lead)
        munmap(start, lead);
    munmap(start + lead + length, BALE_HUGE_PAGE - lead);
    bale_os_prefer_huge_pages(start + lead, length);
    return start + lead;
}

static void system_release(void *user, void *memory, size_t size) {
    (void)user;
    if (size < BALE_HUGE_PAGE)
        heap_release(memory, size);
    else
        munmap(memory, mapped_length(size));
}

const bale_allocator *bale_default_allocator(void) {
    static const bale_allocator system = {.allocate = system_allocate, .release = system_release};
    return &system;
}

/* Stands just before each allocation. It fits in the gap between malloc's alignment and ours. */
typedef struct header {
    bale_context *context;
    uint64_t size : 56;
    uint64_t lead : 8; /* from the allocator's address to ours */
} header;

static header *header_of(void *memory) { return (header *)memory - 1; }

bale_context *bale_owner_of(void *memory) { return header_of(memory)->context; }

static void release(void *memory) {
    header *head = header_of(memory);
    const bale_allocator *allocator = &head->context->allocator;
    atomic_fetch_sub_explicit(&head->context->allocated, head->size + OVERHEAD,
                              memory_order_relaxed);
    allocator->release(allocator->user, (char *)memory - head->lead, (size_t)head->size + OVERHEAD);
}

/* Takes an idle page if there are more than `keep`. */
static void *take_idle_page(bale_context *context, int64_t keep) {
    pthread_mutex_lock(&context->lock);
    void *page = context->idle_page_count > keep ? context->idle_pages : NULL;
    if (page) {
        context->idle_pages = *(void **)page;
        context->idle_page_count--;
    }
    pthread_mutex_unlock(&context->lock);
    return page;
}

static bool keep_idle_page(bale_context *context, void *page) {
    pthread_mutex_lock(&context->lock);
    bool keep = context->idle_page_count < bale_idle_page_limit(context->settings.memory);
    if (keep) {
        *(void **)page = context->idle_pages;
        context->idle_pages = page;
        context->idle_page_count++;
    }
    pthread_mutex_unlock(&context->lock);
    return keep;
}

int64_t bale_idle_page_limit(int64_t budget) {
    return bale_min(bale_budget_share(budget, BALE_SHARE_PAGES), 512 * BALE_MIB) / BALE_HUGE_PAGE;
}

void bale_pages_trim(bale_context *context, int64_t keep) {
    for (void *page; (page = take_idle_page(context, keep));)
        release(page);
}

static void count_allocation(bale_context *context, int64_t size) {
    const long long now =
        size + atomic_fetch_add_explicit(&context->allocated, size, memory_order_relaxed);
    long long most = atomic_load_explicit(&context->most_allocated, memory_order_relaxed);
    while (most < now && !atomic_compare_exchange_weak(&context->most_allocated, &most, now))
        continue;
}

void bale_context_usage(bale_usage *usage, bale_context *context, bool restart) {
    *usage = (bale_usage){context->allocated, context->most_allocated};
    if (restart)
        context->most_allocated = usage->now;
}

void *bale_allocate(bale_context *context, int64_t size, bale_error *error) {
    char *memory = size == BALE_PAGE_BYTES ? take_idle_page(context, 0) : NULL;
    if (memory)
        return memory;
    if (size >= 0 && size < INT64_C(1) << 56)
        memory = context->allocator.allocate(context->allocator.user, (size_t)size + OVERHEAD);
    if (!memory) {
        bale_out_of_memory(error, size);
        return NULL;
    }
    count_allocation(context, size + OVERHEAD);
    unsigned lead = ALIGNMENT - (unsigned)((uintptr_t)memory % ALIGNMENT);
    *header_of(memory + lead) = (header){context, (uint64_t)size & UINT64_MAX >> 8, lead & 0xFF};
    return memory + lead;
}

void *bale_allocate_zeroed(bale_context *context, int64_t size, bale_error *error) {
    void *memory = bale_allocate(context, size, error);
    bool fresh = size > BALE_HUGE_PAGE && context->allocator.allocate == system_allocate;
    if (memory && !fresh)
        memset(memory, 0, (size_t)size);
    return memory;
}

void bale_free(void *memory) {
    if (!memory)
        return;
    header *head = header_of(memory);
    if (head->size != BALE_PAGE_BYTES || !keep_idle_page(head->context, memory))
        release(memory);
}

bale_status bale_copy_text(char **copy, bale_context *context, const char *text,
                           bale_error *error) {
    size_t size = strlen(text) + 1;
    BALE_TRY(BALE_NEW_BYTES(*copy, context, (int64_t)size, error));
    memcpy(*copy, text, size);
    return BALE_OK;
}

bale_status bale_grow(void *address, bale_context *context, int64_t size, bale_error *error) {
    void *old, *grown;
    memcpy(&old, address, sizeof old);
    int64_t capacity = old ? (int64_t)header_of(old)->size : 0;
    if (old && size <= capacity)
        return BALE_OK;
    BALE_TRY(BALE_NEW_BYTES(grown, context, bale_max(size, capacity + capacity / 2 + 256), error));
    if (old)
        memcpy(grown, old, (size_t)capacity);
    bale_free(old);
    memcpy(address, &grown, sizeof grown);
    return BALE_OK;
}

bale_status bale_renew(void *address, bale_context *context, int64_t size, int64_t most,
                       bale_error *error) {
    void *buffer;
    memcpy(&buffer, address, sizeof buffer);
    const int64_t capacity = buffer ? (int64_t)header_of(buffer)->size : 0;
    if (buffer && size <= capacity)
        return BALE_OK;
    bale_free(buffer);
    buffer = bale_allocate(context, bale_max(size, bale_min(capacity + capacity / 2, most)), error);
    memcpy(address, &buffer, sizeof buffer);
    return buffer ? BALE_OK : BALE_ERROR_MEMORY;
}
