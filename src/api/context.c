#include "base/context.h"

#include "api/api.h"

const char *bale_version(void) { return BALE_VERSION; }

static bool is_complete(const bale_io *io) {
    return io->open && io->create && io->publish && io->read && io->write && io->truncate &&
           io->sync && io->state && io->close && io->lock && io->pin && io->resolve &&
           io->inspect && io->link && io->rename && io->remove && io->make_folder &&
           io->sync_folder && io->list;
}

bale_status bale_context_new(bale_context **context, const bale_context_options *options,
                             bale_error *error) {
    BALE_OUTPUT(context, error);
    BALE_TRY(bale_check_context_options(options, error));
    bale_context_options full = options ? *options : (bale_context_options){0};
    if (!full.allocator)
        full.allocator = bale_default_allocator();
    if (!full.io)
        full.io = bale_default_io();
    if (!full.allocator->allocate || !full.allocator->release || !is_complete(full.io))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "the allocator and the I/O table must have all of their functions");
    /* A copy of the default table that reads in its own way may have handles of its own. */
    bale_io io = *full.io;
    if (io.prefetch == bale_default_io()->prefetch && io.read != bale_default_io()->read)
        io.prefetch = NULL;
    full.io = &io;
    return bale_context_create(context, &full, error);
}
