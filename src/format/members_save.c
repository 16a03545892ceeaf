/* Saving into a repository, as one transaction. A whole file is a new repository, which its first
 * commit puts in place; "FILE::NAME" joins the one that is there.
 *
 * A dense array is added as zeros, and filled through a handle to it. A composite is stored part by
 * part, at the end. */
#include "format/members.h"

#include "base/memory.h"
#include "kinds/parts.h"
#include "kinds/text.h"
#include "mutate/materialize.h"

#include <errno.h>

/* It is also the opener of the transaction. */
typedef struct session {
    bale_repository *repository;
    bool is_new;             /* the file */
    bool shared;             /* with a group or with another output */
    bale_array **composites; /* one for each item, or null */
} session;

static bale_path name_of(const bale_saving *saving, const char *item) {
    const char *member = saving->member;
    bale_path name = {""};
    bale_text_append(name.text, sizeof name.text, "%s%s%s", member,
                     *member && item && *item ? "/" : "",
                     item      ? item
                     : *member ? ""
                               : BALE_LONE_ARRAY);
    return name;
}

static bale_status open_existing(session *self, const bale_saving *saving, bale_error *error) {
    bale_holdings *holdings = NULL;
    bale_opened opened = {0};
    const bale_open_options options = {true, saving->storage.no_sync};
    bale_status status =
        bale_open_location(&opened, saving->in.context, saving->storage.path,
                           (bale_opening){.holdings = &holdings, .options = &options}, error);
    if (status == BALE_OK && !(opened.dataset && opened.dataset->repository))
        status = BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "%.800s is not a %s file",
                           saving->storage.path, saving->driver->extension);
    if (status == BALE_OK)
        self->repository = bale_repository_retain(opened.dataset->repository);
    bale_release(opened.array);
    bale_dataset_release(opened.dataset);
    bale_holdings_release(holdings);
    return status;
}

static bale_status find_repository(session *self, const bale_saving *saving, bale_error *error) {
    const bale_storage *storage = &saving->storage;
    const bale_saving *earlier = saving->earlier;
    bale_context *context = saving->in.context;
    if (saving->repository) {
        *self = (session){bale_repository_retain(saving->repository), .shared = true};
        return BALE_OK;
    }
    if (earlier && earlier->storage.path && strcmp(earlier->storage.path, storage->path) == 0) {
        *self = (session){bale_repository_retain(((session *)earlier->own)->repository),
                          .shared = true};
        return BALE_OK;
    }
    const bool exists = BALE_IO(context, inspect, storage->path, &(bale_file_state){0}) == 0;
    if (exists && *saving->member)
        return open_existing(self, saving, error);
    if (exists && !storage->overwrite) /* publishing decides; this only spares the work */
        return bale_io_checked(EEXIST, "create", storage->path, error);
    if (exists)
        BALE_TRY(bale_members_check_replacing(saving, error));
    self->is_new = true;
    return bale_repository_create(&self->repository, saving->driver->catalog,
                                  &(bale_site){context, storage->path, true, !storage->no_sync},
                                  storage->overwrite && !*saving->member, error);
}

static bale_status make_room(const session *self, const bale_saving *saving, bale_error *error) {
    if (!*saving->member)
        return BALE_OK;
    const bale_status status = bale_member_remove(self->repository, saving->member, error);
    if (status != BALE_OK || saving->storage.overwrite)
        return status == BALE_ERROR_KEY ? BALE_OK : status;
    bale_path shown = {""};
    bale_text_append(shown.text, sizeof shown.text, "%s::%s", saving->storage.path, saving->member);
    return bale_io_checked(EEXIST, "create", shown.text, error);
}

/* Finish it even if this fails. */
static bale_status start(session *self, const bale_saving *saving, bale_error *error) {
    if (saving->storage.folder)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "%s is one file, and never a folder",
                         saving->driver->extension);
    BALE_TRY(bale_key_check(saving->member, error));
    BALE_TRY(find_repository(self, saving, error));
    BALE_TRY(bale_repository_begin(self->repository, self, error));
    return make_room(self, saving, error);
}

static bale_status finish(session *self, bale_status status, bale_error *error) {
    if (self->repository && bale_repository_has_begun(self->repository, self))
        status = bale_repository_end(self->repository, self, status, error);
    bale_repository_release(self->repository);
    return status;
}

static bale_container container_of(const session *self) {
    return (bale_container){&bale_repository_type(self->repository)->container,
                            bale_member_file(self->repository)};
}

/* Gives a handle to it. */
static bale_status add_zeros(bale_array **member, const session *self, const char *name,
                             bale_chunked *plan, bale_state model, const bale_storage *storage,
                             bale_error *error) {
    const bale_container where = container_of(self);
    bale_state zeros = {NULL, model.attributes};
    BALE_TRY(bale_materialize_choose(plan, model.version, storage, where.type->destination, error));
    BALE_TRY(where.type->new_part(&zeros.version, where.file, plan, error));
    const bale_status status = bale_member_add(self->repository, name, zeros, error);
    bale_release(zeros.version);
    BALE_TRY(status);
    return bale_member_open(member, self->repository, name, error);
}

static void add_array(bale_saving *saving, const bale_content *item, const char *name) {
    bale_builder *in = &saving->in;
    const session *self = saving->own;
    bale_array *source = item->source.version;
    bale_array *values = item->storage.dtype->kind == 'T' ? bale_build_packed_text(in, source)
                                                          : bale_saving_values(saving, item);
    if (bale_build_ok(in) && values->kind->composite) {
        self->composites[item - saving->items] = values;
        return;
    }
    bale_chunked plan = {{.context = in->context, .dtype = values->dtype, .shape = values->shape}};
    const bale_state model = {source->kind->composite ? values : source, item->source.attributes};
    bale_array *member =
        BALE_MAKE(in, add_zeros(&in->next, self, name, &plan, model, &item->storage, in->error));
    bale_saving_fill(saving, member, values, item->name);
}

void bale_members_begin(bale_saving *saving) {
    bale_builder *in = &saving->in;
    session *self = saving->own = bale_build_memory(in, 1, sizeof *self);
    if (!BALE_STEP(in, start(self, saving, in->error)))
        return;
    self->composites = bale_build_memory(in, saving->count, sizeof *self->composites);
    for (const bale_content *item = saving->items;
         bale_build_ok(in) && item < saving->items + saving->count; item++) {
        const bale_path name = name_of(saving, item->name);
        if (item->source.version)
            add_array(saving, item, name.text);
        else
            bale_build_note(in,
                            bale_member_add(self->repository, name.text, item->source, in->error));
        if (item->name && *item->name)
            (void)BALE_EXPLAIN(in->status, in->error, "%s", item->name);
    }
}

static void add_composite(bale_saving *saving, const bale_content *item, bale_array *composite) {
    bale_builder *in = &saving->in;
    const session *self = saving->own;
    const bale_state stored = {
        bale_build_stored(in, (bale_composite *)composite, &item->storage, container_of(self)),
        item->source.attributes};
    if (bale_build_ok(in))
        bale_build_note(in, bale_member_add(self->repository, name_of(saving, item->name).text,
                                            stored, in->error));
    if (item->name)
        (void)BALE_EXPLAIN(in->status, in->error, "%s", item->name);
}

/* Makes closing the handle close the file. */
static bale_status hold(bale_array *member, bale_repository *repository, bale_error *error) {
    bale_holdings *holdings = NULL;
    const bale_status status = bale_holdings_add_repository(&holdings, repository, error);
    bale_variable_hold(member, holdings);
    bale_holdings_release(holdings);
    return status;
}

/* The result is made first, so that nothing can fail after the commit. */
static void complete(bale_saving *saving) {
    bale_builder *in = &saving->in;
    session *self = saving->own;
    for (int64_t i = 0; bale_build_ok(in) && i < saving->count; i++)
        if (self->composites[i])
            add_composite(saving, &saving->items[i], self->composites[i]);
    if (!saving->items->name && !self->shared &&
        BALE_STEP(in, bale_member_open(&saving->result, self->repository,
                                       name_of(saving, NULL).text, in->error)))
        bale_build_note(in, hold(saving->result, self->repository, in->error));
}

/* Two that add members to a missing file both make it. The slower one then joins the other's. */
void bale_members_end(bale_saving *saving) {
    bale_builder *in = &saving->in;
    session *self = saving->own;
    bale_error cause = {0};
    if (!self)
        return;
    complete(saving);
    const bale_status status = finish(self, in->status, &cause);
    if (!bale_build_ok(in) || status == BALE_OK)
        return;
    if (cause.os_error == EEXIST && self->is_new && *saving->member &&
        BALE_IO(in->context, inspect, saving->storage.path, &(bale_file_state){0}) == 0) {
        bale_release(saving->result);
        saving->result = NULL;
        bale_members_begin(saving);
        bale_saving_flush(saving);
        bale_members_end(saving);
        return;
    }
    if (in->error)
        *in->error = cause;
    bale_build_note(in, status);
}

void bale_members_preview(bale_saving *saving) {
    bale_builder *in = &saving->in;
    const session *self = saving->own;
    bale_composite *composite = (bale_composite *)self->composites[0];
    for (int i = 0; composite && bale_build_ok(in) && i < composite->array.input_count; i++) {
        bale_array *part =
            bale_build_empty_part(in, composite, i, &saving->storage, container_of(self));
        bale_saving_fill(saving, part, composite->array.inputs[i], NULL);
        if (bale_build_ok(in))
            saving->fills[saving->fill_count - 1].revisable = false;
    }
}

bale_status bale_members_create(bale_array **variable, const bale_saving *saving,
                                const bale_array *model, const bale_dtype *dtype,
                                const bale_extents *shape, bale_error *error) {
    session self = {0};
    bale_chunked plan = {{.context = model->context, .dtype = dtype, .shape = *shape}};
    bale_array *member = NULL;
    bale_status status = start(&self, saving, error);
    if (status == BALE_OK)
        status = add_zeros(&member, &self, name_of(saving, NULL).text, &plan,
                           (bale_state){(bale_array *)model}, &saving->storage, error);
    if (status == BALE_OK)
        status = hold(member, self.repository, error);
    if (status == BALE_OK) {
        bale_repository_hand_over(self.repository, member);
        *variable = member;
    } else {
        bale_release(member);
    }
    return finish(&self, status, error);
}
