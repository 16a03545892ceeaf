#include "io/holdings.h"

#include "base/context.h"
#include "base/machine.h"
#include "base/memory.h"

struct bale_holdings {
    atomic_long references;
    bale_context *context;
    bale_holding *items;
    int64_t count;
};

static bale_status make_room(bale_holdings **holdings, bale_context *context, bale_error *error) {
    if (!*holdings) {
        BALE_TRY(BALE_NEW(*holdings, context, 1, error));
        **holdings = (bale_holdings){1, bale_context_retain(context)};
    }
    return BALE_RESERVE((*holdings)->items, context, (*holdings)->count + 1, error);
}

bale_status bale_holdings_add(bale_holdings **holdings, bale_context *context, bale_holding holding,
                              bale_error *error) {
    const bale_status status = make_room(holdings, context, error);
    if (status == BALE_OK)
        (*holdings)->items[(*holdings)->count++] = holding;
    else
        holding.release(holding.object);
    return status;
}

static void suspend_file(void *file) { bale_file_suspend(file); }
static void release_file(void *file) { bale_file_release(file); }

bale_status bale_holdings_add_file(bale_holdings **holdings, bale_file *file, bale_error *error) {
    if (file->references == 1)
        return BALE_OK;
    return bale_holdings_add(holdings, file->context,
                             (bale_holding){bale_file_retain(file), suspend_file, release_file},
                             error);
}

void bale_holdings_suspend(bale_holdings *self) {
    for (int64_t i = 0; self && i < self->count; i++)
        self->items[i].suspend(self->items[i].object);
}

bool bale_holdings_must_yield(const bale_holdings *self) {
    return (!self || self->references == 1) && bale_descriptors_are_scarce();
}

bale_holdings *bale_holdings_retain(bale_holdings *self) {
    if (self)
        atomic_fetch_add_explicit(&self->references, 1, memory_order_relaxed);
    return self;
}

void bale_holdings_release(bale_holdings *self) {
    if (!self || atomic_fetch_sub(&self->references, 1) != 1)
        return;
    for (int64_t i = 0; i < self->count; i++)
        self->items[i].release(self->items[i].object);
    bale_context *context = self->context;
    bale_free(self->items);
    bale_free(self);
    bale_context_release(context);
}
