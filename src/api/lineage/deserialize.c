/* From a document to an array, by making its calls. Those check their own arguments, so this checks
 * only the form: sizes, types, and that a step's inputs come before it. */
#include "api/lineage/private.h"

#include "base/memory.h"
#include "graph/lens.h"

/* Lists and views within each other. A lens has a view on either side. */
enum { MAX_NESTING = 2 * BALE_MAX_VIEW_DEPTH + 2 * BALE_MAX_DIMS };

/* The caller's bytes, while frames in them are in use. */
typedef struct loan {
    atomic_long references;
    void (*release)(void *user);
    void *user;
} loan;

typedef struct product {
    bale_array *array;  /* borrowed from the builder; null for a group */
    bale_array *frozen; /* the commit of it that was last asked for */
    uint64_t commit;
} product;

typedef struct replay {
    bale_builder in;
    loan *loan; /* null if frames are copied */
    bool follows;
    product *products;
    int64_t count;
    bale_group *group;
    bale_scanner inputs, call; /* of the step under way */
    int64_t room;              /* for more items in its lists: each takes a byte */
    bool complete;             /* the step "result" has come */
} replay;

static void repay(void *user) {
    loan *self = user;
    if (!self || atomic_fetch_sub(&self->references, 1) != 1)
        return;
    if (self->release)
        self->release(self->user);
    bale_free(self);
}

static bale_array *take_input(replay *self, bool by_commit) {
    bale_builder *in = &self->in;
    const int64_t number = bale_scan_word(&self->inputs);
    if (!bale_expect_valid(in, number >= 0 && number < self->count))
        return bale_build_nothing(in);
    product *input = &self->products[number];
    if (!by_commit)
        return input->array;
    const uint64_t commit = (uint64_t)bale_scan_word(&self->call);
    if (!input->frozen || input->commit != commit)
        input->frozen = bale_replay_commit(in, input->array, input->commit = commit);
    return input->frozen;
}

static bale_array *take_array(replay *self, int tag, int nesting) {
    bale_builder *in = &self->in;
    if (tag == BALE_TAG_WEAK)
        return bale_build_number(in, bale_scan_number(&self->call));
    if (tag == BALE_TAG_INPUT || tag == BALE_TAG_COMMIT)
        return take_input(self, tag == BALE_TAG_COMMIT);
    bale_expect_valid(in, (tag == BALE_TAG_VIEW || tag == BALE_TAG_LENS) && nesting < MAX_NESTING);
    bale_view_call *view = bale_build_memory(in, 1, sizeof *view);
    if (!view)
        return bale_build_nothing(in);
    bale_scan_view(view, &self->call, (bale_tag)tag);
    return bale_replay_view(in, view, take_array(self, bale_scan_tag(&self->call), nesting + 1));
}

/* A text has its size as its `count`. */
static void take_argument(bale_argument *argument, replay *self, int nesting) {
    bale_scanner *from = &self->call;
    int tag = bale_scan_tag(from);
    if (tag == BALE_TAG_KEYWORD) {
        argument->name = bale_scan_text(NULL, from);
        tag = bale_scan_tag(from);
    }
    if (tag == BALE_TAG_NUMBER) {
        argument->type = BALE_ARGUMENT_NUMBER;
        argument->number = bale_scan_number(from);
    } else if (tag == BALE_TAG_TEXT) {
        argument->type = BALE_ARGUMENT_TEXT;
        argument->text = bale_scan_text(&argument->count, from);
    } else if (tag == BALE_TAG_LIST || tag == BALE_TAG_SLICE || tag == BALE_TAG_DICT) {
        const int64_t count = bale_scan_count(from);
        bale_expect_valid(&self->in, nesting < MAX_NESTING && (self->room -= count) >= 0);
        bale_argument *items = bale_build_memory(&self->in, count, sizeof *items);
        for (int64_t i = 0; items && i < count; i++)
            take_argument(&items[i], self, nesting + 1);
        bale_expect_valid(&self->in, tag != BALE_TAG_SLICE || count == 3);
        argument->type = tag == BALE_TAG_LIST    ? BALE_ARGUMENT_LIST
                         : tag == BALE_TAG_SLICE ? BALE_ARGUMENT_SLICE
                                                 : BALE_ARGUMENT_DICT;
        argument->items = items;
        argument->count = items ? count : 0;
    } else if (tag == BALE_TAG_ELLIPSIS) {
        argument->type = BALE_ARGUMENT_ELLIPSIS;
    } else if (tag != BALE_TAG_NONE) {
        argument->type = BALE_ARGUMENT_ARRAY;
        argument->array = take_array(self, tag, nesting);
    }
}

static bale_array *from_frame(replay *self, const void *frame, size_t size) {
    bale_builder *in = &self->in;
    const bale_bytes_options options = {self->loan != NULL, repay, self->loan, .as_stored = true};
    if (!BALE_STEP(in, bale_from_bytes(&in->next, in->context, frame, size, &options, in->error)))
        return bale_build_nothing(in);
    if (self->loan)
        self->loan->references++;
    return bale_build_adopt(in, true);
}

/* A commit has its file's attributes already, and cannot be changed. */
static bale_array *with_attributes(bale_builder *in, bale_array *array, const bale_argument *list) {
    bale_attributes *attributes = NULL;
    if (!bale_expect_items(in, list, 't') || !bale_is_variable(array) || !list->count ||
        bale_variable_is_read_only(array) || bale_variable_home(array) ||
        !BALE_STEP(in, bale_attributes_new(&attributes, in->context, list->count / 2, in->error)))
        return array;
    for (const bale_argument *item = list->items; item + 1 < list->items + list->count; item += 2)
        if (bale_build_ok(in))
            bale_build_note(in, bale_attributes_add(attributes, in->context, item[0].text,
                                                    item[0].count, (const uint8_t *)item[1].text,
                                                    item[1].count, in->error));
    if (BALE_STEP(in, bale_variable_begin(array, in->error))) {
        bale_state *pending = bale_variable_pending(array);
        bale_attributes_release(pending->attributes);
        pending->attributes = bale_attributes_retain(attributes);
        bale_build_note(in, bale_variable_end(array, BALE_OK, in->error));
    }
    bale_attributes_release(attributes);
    return array;
}

static bale_array *take_step(replay *self, bale_scanner *document) {
    bale_builder *in = &self->in;
    const int64_t inputs_size = bale_scan_count(document) * (int64_t)sizeof(int64_t);
    self->inputs = (bale_scanner){in, bale_scan_bytes(document, inputs_size), inputs_size};
    self->room = bale_scan_count(document);
    self->call = (bale_scanner){in, bale_scan_bytes(document, self->room), self->room};
    const char *step = bale_scan_text(NULL, &self->call);
    bale_argument arguments[BALE_MAX_STEP_ARGUMENTS] = {{0}};
    for (int i = 0; i < BALE_MAX_STEP_ARGUMENTS && self->call.left; i++)
        take_argument(&arguments[i], self, 0);
    if (!bale_expect_valid(in, !self->call.left && !self->inputs.left))
        return NULL;
    if (strcmp(step, "open") == 0)
        return bale_replay_open(&self->group, in, arguments, self->follows);
    if (strcmp(step, "values") == 0 && bale_expect_types(in, arguments, "t"))
        return from_frame(self, arguments[0].text, (size_t)arguments[0].count);
    if (strcmp(step, "result") == 0 && bale_expect_types(in, arguments, "aL") &&
        bale_expect_valid(in, !document->left) && arguments[0].array) {
        self->complete = true;
        return with_attributes(in, arguments[0].array, &arguments[1]);
    }
    return bale_replay_step(in, step, arguments);
}

/* Gives the last step's array, or sets the group. */
static bale_array *take_document(replay *self, const void *bytes, size_t size) {
    bale_builder *in = &self->in;
    bale_scanner document = {in, bytes, (int64_t)size};
    const uint8_t *magic = bale_scan_bytes(&document, BALE_MAGIC_SIZE);
    if (magic && memcmp(magic, BALE_DOCUMENT_MAGIC, BALE_MAGIC_SIZE) != 0)
        BALE_REFUSE(in, BALE_ERROR_UNSUPPORTED,
                    "deserialize: the bytes are not what this release of bale serializes");
    self->follows = bale_scan_tag(&document);
    bale_array *last = NULL;
    while (bale_build_ok(in) && document.left && !self->group) {
        last = take_step(self, &document);
        if (BALE_STEP(in, BALE_RESERVE(self->products, in->context, self->count + 1, in->error)))
            self->products[self->count++] = (product){last};
    }
    bale_expect_valid(in, !document.left && (self->complete || self->group));
    bale_free(self->products);
    return last;
}

static bool is_document(const void *bytes, size_t size) {
    return size < BALE_MAGIC_SIZE || memcmp(bytes, BALE_DOCUMENT_MAGIC, BALE_MAGIC_SIZE - 1) == 0;
}

/* A whole array of values is the reader's own to change, so it is copied out of its frame. */
static bale_array *take_frame(bale_builder *in, const void *bytes, size_t size) {
    const bale_bytes_options options = {.shared = true, .as_stored = true};
    bale_array *frame =
        BALE_MAKE(in, bale_from_bytes(&in->next, in->context, bytes, size, &options, in->error));
    return BALE_MAKE(in,
                     bale_compute(&in->next, frame, &(bale_storage){BALE_CODEC_SAME}, in->error));
}

bale_status bale_deserialize(bale_array **array, bale_context *context, const void *bytes,
                             size_t size, const bale_bytes_options *options, bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(bytes, error);
    BALE_TRY(BALE_CHECK_RESERVED(bale_bytes_options, options, 1, error));
    replay self = {{context, .error = error}};
    if (options && options->shared) {
        BALE_TRY(BALE_NEW(self.loan, context, 1, error));
        *self.loan = (loan){1, options->release, options->user};
    }
    bale_array *result = is_document(bytes, size) ? take_document(&self, bytes, size)
                                                  : take_frame(&self.in, bytes, size);
    if (self.group)
        BALE_REFUSE(&self.in, BALE_ERROR_TYPE, "deserialize: the bytes are those of a group");
    bale_group_release(self.group);
    const bale_status status = bale_build_finish(array, &self.in, result);
    if (status != BALE_OK && self.loan)
        self.loan->release = NULL;
    repay(self.loan);
    return status;
}

bale_status bale_group_deserialize(bale_group **group, bale_context *context, const void *bytes,
                                   size_t size, bale_error *error) {
    BALE_OUTPUT(group, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(bytes, error);
    replay self = {{context, .error = error}};
    take_document(&self, bytes, size);
    if (!self.group)
        BALE_REFUSE(&self.in, BALE_ERROR_TYPE, "deserialize: the bytes are those of an array");
    const bale_status status = bale_build_finish(NULL, &self.in, NULL);
    if (status == BALE_OK)
        *group = self.group;
    else
        bale_group_release(self.group);
    return status;
}
