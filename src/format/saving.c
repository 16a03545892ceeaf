/* Takes outputs through their drivers' steps: all begin, the executor fills them, and all end. For
 * x + 1 to "a.zarr" and x * 2 to "b.csv":
 *
 *     begin   Zarr stages a hidden folder with the metadata; CSV makes a temporary array
 *     fill    one pass reads x, and writes both the chunks and that array
 *     end     Zarr renames the folder; CSV prints the array into a file, which is then published
 *
 * So none appears unless the values of all could be computed. The exceptions are what a driver
 * leaves for its `end`, such as the parts of a composite. */
#include "format/saving.h"

#include "array/flat.h"
#include "base/memory.h"
#include "format/upload.h"
#include "kinds/dispatch.h"
#include "store/tree.h"

#include <errno.h>
#include <stdlib.h>

static bale_status explain(const bale_saving *self, bale_status status) {
    return self->storage.path ? BALE_EXPLAIN(status, self->in.error, "save %s", self->storage.path)
                              : status;
}

static void locate_in_store(bale_saving *self, bale_path *path, const char *url) {
    bale_builder *in = &self->in;
    bale_path *key = bale_build_memory(in, 1, sizeof *key);
    if (!key)
        return;
    const bale_status status =
        bale_store_open_top(&self->store, key, in->context, url, self->storage.remote, in->error);
    if (!bale_build_note(in, BALE_EXPLAIN(status, in->error, "save %s", bale_path_shown(url).text)))
        return;
    *path = bale_store_path(self->store, key->text);
    self->key = key->text;
    self->storage.path = path->text;
    if (self->storage.folder && !(self->driver->can & BALE_FORMAT_TREE))
        BALE_REFUSE(in, BALE_ERROR_UNSUPPORTED, "save %.800s: a %s folder can only be local",
                    self->storage.path, self->driver->extension);
}

/* Only the root of a tree need exist, or lie in a folder that does. */
static void locate(bale_saving *self, const char *path) {
    bale_builder *in = &self->in;
    size_t length;
    const bale_driver *driver;
    if (!BALE_STEP(in, bale_require_driver(&driver, &length, path, in->error)))
        return;
    self->driver = driver;
    bale_path *resolved = bale_build_memory(in, 1, sizeof *resolved);
    char *root = bale_build_memory(in, (int64_t)strlen(path) + 2, 1);
    if (!resolved || !root)
        return;
    const char *rest = bale_has_member_paths(driver) ? path + length : strchr(path, '\0');
    char *member = (char *)mempcpy(root, path, (size_t)(rest - path)) + 1;
    rest += *rest == ':' ? 2 : 0;
    for (char *end = stpcpy(member, rest + strspn(rest, "/")); end > member && end[-1] == '/';)
        *--end = '\0';
    self->member = member;
    if (bale_is_url(root))
        locate_in_store(self, resolved, root);
    else if (BALE_STEP(in, bale_path_resolve(resolved, in->context, root, "create", in->error)))
        self->storage.path = resolved->text;
}

void bale_saving_start(bale_saving *self, bale_context *context, const bale_storage *storage,
                       bale_error *error) {
    *self = (bale_saving){{context, .error = error}, &bale_memory_driver, .member = ""};
    if (storage)
        self->storage = *storage;
    if (self->storage.path)
        locate(self, self->storage.path);
    if (bale_build_ok(&self->in))
        bale_build_note(&self->in,
                        explain(self, bale_require_storage(self->driver, &self->storage, error)));
}

void bale_saving_start_within(bale_saving *self, bale_dataset *dataset, const char *member,
                              const bale_storage *storage, bale_error *error) {
    *self = (bale_saving){{dataset->context, .error = error},
                          bale_driver_named(dataset->type->format),
                          storage ? *storage : (bale_storage){0},
                          member,
                          .repository = dataset->repository};
    self->storage.path = dataset->root;
    self->store = dataset->store ? bale_store_retain(dataset->store) : NULL;
    self->key = dataset->key;
    self->storage.overwrite = true;
    self->storage.no_sync |= dataset->no_sync;
    bale_build_note(&self->in,
                    explain(self, bale_require_storage(self->driver, &self->storage, error)));
}

void bale_saving_refuse(bale_saving *self, const char *name, bale_error *cause) {
    const bool lacking = cause->code == BALE_ERROR_TYPE || cause->code == BALE_ERROR_UNSUPPORTED;
    if (name && lacking && self->options && self->options->skipped) {
        self->options->skipped(self->options->user, name, cause->message);
        return;
    }
    if (name && lacking)
        bale_text_append(
            cause->message, sizeof cause->message,
            "; to copy the rest, ask to skip it (skip_unsupported=True, or --skip-unsupported)");
    if (bale_build_ok(&self->in) && self->in.error)
        *self->in.error = *cause;
    bale_build_note(&self->in, cause->code);
}

void bale_saving_add(bale_saving *self, const char *name, bale_state source,
                     const bale_storage *storage) {
    bale_builder *in = &self->in;
    bale_array *array = source.version;
    const bale_dtype *dtype = storage->dtype || !array ? storage->dtype : array->dtype;
    bale_error cause;
    if (!bale_build_ok(in))
        return;
    if (array ? bale_require_array(self->driver, array, dtype, &cause) != BALE_OK
              : bale_require_flags(self->driver, BALE_FORMAT_GROUPS, &cause) != BALE_OK) {
        if (name ? *name : self->storage.path != NULL)
            bale_error_prefix(&cause, "%s%s", name ? "" : "save ",
                              name ? name : self->storage.path);
        bale_saving_refuse(self, name, &cause);
        return;
    }
    if (!name)
        self->items = &self->only;
    else if (!BALE_STEP(in, BALE_RESERVE(self->items, in->context, self->count + 1, in->error)))
        return;
    bale_content *item = &self->items[self->count++];
    *item = (bale_content){
        name,
        {array ? bale_retain(array) : NULL, bale_attributes_retain(source.attributes)},
        *storage};
    item->storage.dtype = dtype;
}

bool bale_saving_create_file(bale_saving *self) {
    bale_builder *in = &self->in;
    const char *path = self->storage.path;
    if (bale_build_ok(in) && !self->storage.overwrite && /* before the work */
        BALE_IO(in->context, inspect, path, &(bale_file_state){0}) == 0)
        bale_build_note(in, bale_io_checked(EEXIST, "create", path, in->error));
    if (BALE_STEP(in, bale_file_create(&self->file, in->context, path, in->error)))
        self->file->eager = !self->storage.no_sync;
    return bale_build_ok(in);
}

bale_array *bale_saving_values(bale_saving *self, const bale_content *item) {
    bale_array *source = item->source.version;
    return (source->kind->composite ? bale_kinds_cast : bale_build_cast)(&self->in, source,
                                                                         item->storage.dtype);
}

void bale_saving_fill(bale_saving *self, bale_array *target, bale_array *values, const char *name) {
    bale_builder *in = &self->in;
    if (BALE_STEP(in, BALE_RESERVE(self->fills, in->context, self->fill_count + 1, in->error)))
        self->fills[self->fill_count++] =
            (bale_fill){bale_retain(target), bale_retain(values), self->storage.path, name,
                        self->driver->can & BALE_FORMAT_BLOCKS};
}

bale_array *bale_saving_fill_scratch(bale_file **elements, bale_saving *self, bale_array *values,
                                     const char *format) {
    bale_builder *in = &self->in;
    bale_file *file = NULL;
    const bale_flat_options options = {.scratch = true, .format = format};
    if (bale_build_ok(in))
        bale_build_note(
            in, bale_file_create_scratch(&file, in->context, self->storage.path, in->error));
    bale_array *flat = BALE_MAKE(
        in, bale_flat_new(&in->next, file, values->dtype, &values->shape, &options, in->error));
    bale_saving_fill(self, flat, values, NULL);
    bale_file_release(file);
    if (elements)
        *elements = file;
    return flat;
}

static void drop_fills(bale_saving *self) {
    while (self->fill_count > 0) {
        const bale_fill *fill = &self->fills[--self->fill_count];
        bale_release(fill->target);
        bale_release(fill->values);
    }
}

void bale_saving_flush(bale_saving *self) {
    bale_builder *in = &self->in;
    if (bale_build_ok(in))
        bale_build_note(in, bale_fill_by_source(self->fills, self->fill_count, in->error));
    drop_fills(self);
}

/* A result that reads the new file is closed like one that was opened. */
static void publish(bale_saving *self) {
    bale_builder *in = &self->in;
    bale_holdings *holdings = NULL;
    if (self->result &&
        BALE_STEP(in, bale_make_closable(&self->result, self->file->path, in->error)) &&
        BALE_STEP(in, bale_holdings_add_file(&holdings, self->file, in->error)))
        bale_variable_hold(self->result, holdings);
    bale_holdings_release(holdings);
    if (bale_build_ok(in))
        bale_build_note(in, bale_file_publish(self->file, self->storage.overwrite,
                                              !self->storage.no_sync, in->error));
}

/* The members of one file share the upload of the first. */
static void stage_locally(bale_saving *self) {
    bale_builder *in = &self->in;
    const bale_saving *earlier = self->earlier;
    self->url = self->storage.path;
    self->storage.no_sync = true;
    if (earlier && earlier->url && strcmp(earlier->url, self->url) == 0) {
        self->storage.path = earlier->storage.path;
        return;
    }
    if ((self->upload = bale_build_memory(in, 1, sizeof *self->upload)) &&
        bale_build_note(in,
                        bale_file_upload_begin(self->upload, self->store, self->key,
                                               self->storage.overwrite, *self->member, in->error)))
        self->storage.path = self->upload->local.text;
}

static void begin(bale_saving *self) {
    if (self->store && !(self->driver->can & BALE_FORMAT_TREE))
        stage_locally(self);
    if ((self->begun = bale_build_ok(&self->in)))
        self->driver->begin(self);
}

/* Follows the `end` of all outputs, with their status. */
static bale_status send_staged(bale_saving *self, bale_status status) {
    if (!self->url)
        return status;
    bale_release(self->result);
    self->result = NULL;
    self->storage.path = self->url;
    if (self->upload && self->upload->store)
        status = bale_file_upload_end(self->upload, status, self->in.error);
    bale_build_note(&self->in, status);
    return status;
}

/* Follows `begin`, with the status of all that came between. */
static bale_status end(bale_saving *self, bale_status status) {
    bale_build_note(&self->in, status);
    drop_fills(self);
    if (self->begun && self->driver->end)
        self->driver->end(self);
    if (self->file)
        publish(self);
    return self->in.status;
}

/* Memory comes first, in the caller's order. */
static int compare_places(const void *first, const void *second) {
    const bale_saving *a = *(bale_saving *const *)first, *b = *(bale_saving *const *)second;
    int order =
        strcmp(a->storage.path ? a->storage.path : "", b->storage.path ? b->storage.path : "");
    order = order ? order : b->leads - a->leads;
    order = order ? order : strcmp(a->member, b->member);
    return order ? order : (a > b) - (a < b);
}

static bool lies_within(const char *inner, const char *outer) {
    const size_t length = strlen(outer);
    return strncmp(inner, outer, length) == 0 &&
           (!length || !inner[length] || inner[length] == '/');
}

/* One would wait for the other's lock, or replace it. */
static bale_status check_apart(const bale_saving *self) {
    for (const bale_saving *other = self->earlier; other && other->storage.path;
         other = other->earlier)
        if (strcmp(other->storage.path, self->storage.path) == 0 &&
            lies_within(self->member, other->member))
            return explain(
                self, BALE_FAIL(self->in.error, BALE_ERROR_VALUE,
                                "two outputs have the same path, or one lies within the other"));
    return BALE_OK;
}

/* What a driver leaves for its `end` is one job for each part. */
static bale_status explain_rest(struct bale_explanation *explanation, bale_saving *self) {
    bale_builder *in = &self->in;
    const int64_t first = self->fill_count;
    if (self->driver->preview) {
        self->driver->preview(self);
    } else if (!first) {
        bale_array *values = bale_saving_values(self, self->items);
        const bool composite = bale_build_ok(in) && values->kind->composite;
        for (int i = 0; i < (composite ? values->input_count : 1); i++)
            bale_saving_fill_scratch(NULL, self, composite ? values->inputs[i] : values,
                                     self->driver->name);
    }
    for (int64_t i = first; bale_build_ok(in) && i < self->fill_count; i++)
        bale_build_note(in, bale_explain_fills(explanation, &self->fills[i], 1, in->error));
    return in->status;
}

static bale_status fill_all(bale_saving *savings, int count, struct bale_explanation *explanation,
                            bale_error *error) {
    bale_fill *fills = NULL;
    int total = 0;
    bale_status status = BALE_OK;
    for (bale_saving *each = savings; status == BALE_OK && each < savings + count; each++) {
        status = BALE_RESERVE(fills, each->in.context, total + each->fill_count, error);
        for (int64_t i = 0; status == BALE_OK && i < each->fill_count; i++)
            fills[total++] = each->fills[i];
    }
    if (status == BALE_OK && total)
        status = explanation ? bale_explain_fills(explanation, fills, total, error)
                             : bale_fill_together(fills, total, error);
    bale_free(fills);
    for (bale_saving *each = savings; explanation && status == BALE_OK && each < savings + count;
         each++)
        status = explain_rest(explanation, each);
    return status;
}

/* They begin in the order of their paths, so that two calls cannot wait for each other's locks. */
static bale_status run_several(bale_saving *savings, int count,
                               struct bale_explanation *explanation) {
    bale_saving **order;
    BALE_TRY(BALE_NEW(order, savings->in.context, count, savings->in.error));
    for (int i = 0; i < count; i++)
        order[i] = &savings[i];
    qsort(order, (size_t)count, sizeof *order, compare_places);
    bale_status status = BALE_OK;
    int begun = 0;
    for (int i = 1; status == BALE_OK && i < count; i++) {
        order[i]->earlier = order[i - 1];
        status = check_apart(order[i]);
    }
    for (; status == BALE_OK && begun < count; status = order[begun++]->in.status)
        begin(order[begun]);
    if (status == BALE_OK)
        status = fill_all(savings, count, explanation, savings->in.error);
    for (int i = 0; i < begun; i++) {
        if (explanation)
            end(order[i], BALE_ERROR_CANCELLED); /* which discards it */
        else
            status = end(order[i], status);
    }
    for (int i = 0; i < begun; i++) {
        if (explanation)
            send_staged(order[i], BALE_ERROR_CANCELLED);
        else
            status = send_staged(order[i], status);
    }
    bale_free(order);
    return status;
}

static bale_status run_all(bale_saving *savings, int count, struct bale_explanation *explanation) {
    for (int i = 0; i < count; i++)
        BALE_TRY(savings[i].in.status);
    /* A tree holds descriptors for its locks until it ends, and none after that. */
    for (int taken; count > 0; savings += taken, count -= taken) {
        taken = 0;
        for (int trees = 0; taken < count && trees < BALE_FILL_WINDOW; taken++)
            trees += (savings[taken].driver->can & BALE_FORMAT_TREE) != 0;
        BALE_TRY(run_several(savings, taken, explanation));
    }
    return BALE_OK;
}

bale_status bale_saving_run(bale_saving *savings, int count) {
    if (count != 1 || !bale_build_ok(&savings->in))
        return run_all(savings, count, NULL);
    begin(savings);
    bale_saving_flush(savings);
    return send_staged(savings, end(savings, BALE_OK));
}

bale_status bale_saving_explain(struct bale_explanation *explanation, bale_saving *savings,
                                int count) {
    return run_all(savings, count, explanation);
}

bale_status bale_saving_finish(bale_array **result, bale_saving *self) {
    for (int64_t i = 0; i < self->count; i++)
        bale_state_release(self->items[i].source);
    if (self->items != &self->only)
        bale_free(self->items);
    bale_free(self->fills);
    bale_file_release(self->file);
    bale_store_release(self->store);
    const bale_status status = bale_build_finish(NULL, &self->in, NULL);
    if (result && status == BALE_OK)
        *result = self->result;
    else
        bale_release(self->result);
    return status;
}
