/* Origins: how files were opened, and which of their commits an array shows. */
#include "api/lineage/private.h"

#include "base/memory.h"
#include "graph/lens.h"

/* The arguments of the step "open". The last is there only for a member of a group. */
enum {
    PATHS,
    NUMBERS,
    DTYPE,
    NAME,
    CACHE,
    TAG,
    INDEX_COL,
    CA_BUNDLE,
    PROFILE,
    ENDPOINT,
    REGION,
    MEMBER
};

/* The items of NUMBERS. The lengths of a raw file's shape follow them. */
enum {
    MANY,
    AXIS,
    STACK,
    WRITABLE,
    NO_SYNC,
    AS_STORED,
    RAW,
    OFFSET,
    SWAPPED,
    FORTRAN,
    DELIMITER,
    DECIMAL,
    HEADER,
    DATE_ORDER,
    TIMEOUT,
    ATTEMPTS,
    ANONYMOUS,
    UNLABELLED,
    CACHE_LIMIT,
    ADDRESSING,
    REQUESTER_PAYS,
    SOLE_WRITER,
    LENGTHS
};

uint64_t bale_commit_name(uint64_t stamp, const bale_array *version) {
    uint64_t name = bale_name_mix(0, version->shape.length,
                                  (size_t)version->shape.ndim * sizeof *version->shape.length);
    name = bale_name_mix(name, version->dtype->name, strlen(version->dtype->name));
    name = stamp ? bale_name_mix(name, &stamp, sizeof stamp) : name;
    for (int i = 0; version->kind->composite && i < version->input_count; i++)
        name = bale_commit_name(name, version->inputs[i]);
    return version->kind->commit ? version->kind->commit(version, name) : name;
}

/* Links stay as they are given, since another machine may resolve them otherwise. */
static void put_local_path(bale_recorder *recorder, const char *path) {
    bale_builder *in = recorder->call.in;
    bale_path whole;
    if (path && *path != '/' &&
        BALE_STEP(in, bale_path_resolve(&whole, in->context, ".", "open", in->error))) {
        bale_text_append(whole.text, sizeof whole.text, "/%s", path);
        path = whole.text;
    }
    bale_recorder_put(recorder, &BALE_TEXT(path));
}

/* Returns whether it had to leave something out. Any query may be a signature. */
static bool put_url(bale_recorder *recorder, const char *url) {
    const bale_path shown = bale_path_shown(url);
    const size_t length = strlen(shown.text);
    bale_recorder_put(recorder, &BALE_TEXT(shown.text));
    return strncmp(url, shown.text, length) != 0 || url[length + strspn(url + length, "/")];
}

static bale_s3_options s3_options_of(const bale_open_options *options) {
    return options->remote && options->remote->s3 ? *options->remote->s3 : (bale_s3_options){0};
}

static void put_numbers(bale_recorder *recorder, const bale_open_call *call) {
    const bale_open_options *options = call->options;
    const bale_many_options how = call->how ? *call->how : (bale_many_options){0};
    const bale_raw_options raw = options->raw ? *options->raw : (bale_raw_options){0};
    const bale_table_options table = options->table ? *options->table : (bale_table_options){0};
    const bale_remote_options remote =
        options->remote ? *options->remote : (bale_remote_options){0};
    const bale_s3_options s3 = s3_options_of(options);
    int64_t numbers[LENGTHS + BALE_MAX_DIMS] = {[MANY] = call->how != NULL,
                                                [AXIS] = how.axis,
                                                [STACK] = how.stack,
                                                [WRITABLE] = options->writable,
                                                [NO_SYNC] = options->no_sync,
                                                [AS_STORED] = options->as_stored,
                                                [RAW] = options->raw != NULL,
                                                [OFFSET] = raw.offset,
                                                [SWAPPED] = raw.big_endian,
                                                [FORTRAN] = raw.fortran,
                                                [DELIMITER] = (uint8_t)table.delimiter,
                                                [DECIMAL] = (uint8_t)table.decimal,
                                                [HEADER] = table.header,
                                                [DATE_ORDER] = table.date_order,
                                                [TIMEOUT] = bale_float(remote.timeout).i,
                                                [ATTEMPTS] = remote.attempts,
                                                [ANONYMOUS] = remote.anonymous,
                                                [UNLABELLED] = options->unlabelled,
                                                [CACHE_LIMIT] = remote.cache_limit,
                                                [ADDRESSING] = s3.addressing,
                                                [REQUESTER_PAYS] = s3.requester_pays,
                                                [SOLE_WRITER] = s3.sole_writer};
    const int64_t ndim = bale_clamp(raw.shape.ndim, 0, BALE_MAX_DIMS);
    memcpy(numbers + LENGTHS, raw.shape.length, (size_t)ndim * sizeof *numbers);
    bale_wire_put_tag(&recorder->call, BALE_TAG_TEXT);
    bale_wire_put_blob(&recorder->call, numbers, (LENGTHS + ndim) * (int64_t)sizeof *numbers);
}

static bale_status finish(bale_lineage **origin, bale_recorder *recorder, uint64_t stamp,
                          bool secret) {
    if ((*origin = bale_recorder_finish(recorder))) {
        (*origin)->opens = true;
        (*origin)->stamp = stamp;
        (*origin)->secret = secret;
    }
    return bale_build_finish(NULL, recorder->call.in, NULL);
}

bale_status bale_origin_new(bale_lineage **origin, bale_context *context,
                            const bale_open_call *call, uint64_t stamp, bale_error *error) {
    const bale_open_options *options = call->options;
    bale_builder in = {context, .error = error};
    bale_recorder recorder;
    bool secret = false;
    bale_recorder_start(&recorder, &in, "open");
    bale_wire_put_tag(&recorder.call, BALE_TAG_LIST);
    bale_wire_put_word(&recorder.call, call->count);
    for (int64_t i = 0; i < call->count; i++) {
        if (bale_is_url(call->paths[i]))
            secret |= put_url(&recorder, call->paths[i]);
        else
            put_local_path(&recorder, call->paths[i]);
    }
    put_numbers(&recorder, call);
    bale_recorder_put(&recorder, &BALE_TEXT(options->dtype ? options->dtype->name : NULL));
    bale_recorder_put(&recorder, &BALE_TEXT(options->name));
    put_local_path(&recorder, options->remote ? options->remote->cache : NULL);
    bale_recorder_put(&recorder, &BALE_TEXT(options->tag));
    bale_recorder_put(&recorder, &BALE_TEXT(options->table ? options->table->index_col : NULL));
    const bale_s3_options s3 = s3_options_of(options);
    put_local_path(&recorder, options->remote ? options->remote->ca_bundle : NULL);
    bale_recorder_put(&recorder, &BALE_TEXT(s3.profile));
    bale_recorder_put(&recorder, &BALE_TEXT(s3.endpoint));
    bale_recorder_put(&recorder, &BALE_TEXT(s3.region));
    return finish(origin, &recorder, stamp, secret);
}

bale_status bale_origin_of_member(bale_lineage **origin, bale_lineage *group, const char *name,
                                  bale_error *error) {
    bale_builder in = {bale_owner_of(group), .error = error};
    bale_recorder recorder;
    bale_recorder_start(&recorder, &in, NULL);
    bale_wire_put(&recorder.call, bale_lineage_bytes(group), group->size);
    bale_recorder_put(&recorder, &BALE_TEXT(name));
    return finish(origin, &recorder, group->stamp, group->secret);
}

bale_status bale_set_origin(bale_array **variable, const bale_open_call *call, uint64_t stamp,
                            bale_error *error) {
    bale_lineage *origin;
    const bale_status status = bale_origin_new(&origin, (*variable)->context, call, stamp, error);
    if (status == BALE_OK) {
        bale_variable_set_lineage(*variable, origin);
        bale_lineage_release(origin);
    } else {
        bale_release(*variable);
        *variable = NULL;
    }
    return status;
}

/* An array that was made at a path, by whichever call, gets its origin when that is first needed.
 */
bale_lineage *bale_lineage_of(bale_builder *in, bale_array *array) {
    bale_array *root = bale_root_of(array);
    if (!bale_is_traced(root) || bale_variable_is_uncommitted(root))
        return NULL;
    bale_lineage *lineage = bale_variable_lineage(root);
    const char *path = lineage ? NULL : bale_variable_followed_path(root);
    if (!path)
        return lineage;
    const bale_open_options options = {!bale_variable_is_read_only(root),
                                       .name = bale_variable_home(root)->member,
                                       .as_stored = !bale_decoder_of(root)};
    const bale_open_call call = {&path, 1, NULL, &options};
    if (BALE_STEP(in, bale_origin_new(&lineage, root->context, &call, 0, in->error)))
        bale_variable_set_lineage(root, lineage);
    return lineage;
}

int64_t bale_origin_paths(bale_scanner *paths, bale_builder *in, const bale_lineage *origin) {
    *paths = (bale_scanner){in, bale_lineage_bytes(origin), origin->size};
    bale_scan_text(NULL, paths);
    bale_scan_tag(paths);
    return bale_scan_count(paths);
}

static bale_array *open_member(bale_group **group, bale_builder *in, const char *path,
                               const bale_open_options *options, const char *name) {
    bale_group *whole = NULL;
    bale_array *array = NULL;
    if (BALE_STEP(in, bale_open_any(NULL, &whole, in->context, path, options, in->error))) {
        if (!*name) /* the very group, so that closing it lets go of the file */
            return *group = whole, NULL;
        if (name[strlen(name) - 1] == '/')
            bale_build_note(in, bale_group_get(NULL, group, whole, name, in->error));
        else
            array = BALE_MAKE(in, bale_group_get(&in->next, NULL, whole, name, in->error));
    }
    bale_group_release(whole);
    return array;
}

bale_array *bale_replay_open(bale_group **group, bale_builder *in, const bale_argument *arguments,
                             bool follows) {
    int64_t numbers[LENGTHS + BALE_MAX_DIMS] = {0};
    const int64_t size = arguments[NUMBERS].count, count = arguments[PATHS].count;
    const int64_t ndim = size / (int64_t)sizeof *numbers - LENGTHS;
    if (!bale_expect_types(in, arguments, "ltTTTTTTTTTT") ||
        !bale_expect_items(in, &arguments[PATHS], 't') ||
        !bale_expect_valid(in, count > 0 && ndim >= 0 && size <= (int64_t)sizeof numbers))
        return NULL;
    memcpy(numbers, arguments[NUMBERS].text, (size_t)size);
    bale_raw_options raw = {{(int)ndim}, numbers[OFFSET], numbers[SWAPPED], numbers[FORTRAN]};
    memcpy(raw.shape.length, numbers + LENGTHS, (size_t)ndim * sizeof *numbers);
    const bale_table_options table = {(char)numbers[DELIMITER], (char)numbers[DECIMAL],
                                      (bale_header)numbers[HEADER], arguments[INDEX_COL].text,
                                      (bale_date_order)numbers[DATE_ORDER]};
    const bale_s3_options s3 = {arguments[PROFILE].text, arguments[ENDPOINT].text,
                                arguments[REGION].text,  (bale_addressing)numbers[ADDRESSING],
                                numbers[REQUESTER_PAYS], numbers[SOLE_WRITER]};
    const bale_remote_options remote = {arguments[CACHE].text,
                                        (bale_number){.i = numbers[TIMEOUT]}.f,
                                        (int)numbers[ATTEMPTS],
                                        numbers[ANONYMOUS],
                                        numbers[CACHE_LIMIT],
                                        arguments[CA_BUNDLE].text,
                                        &s3};
    const bale_open_options options = {.writable = follows && numbers[WRITABLE],
                                       .no_sync = numbers[NO_SYNC],
                                       .dtype = bale_replay_dtype(in, arguments[DTYPE].text),
                                       .name = arguments[NAME].text,
                                       .as_stored = numbers[AS_STORED],
                                       .unlabelled = numbers[UNLABELLED],
                                       .raw = numbers[RAW] ? &raw : NULL,
                                       .table = &table,
                                       .remote = &remote,
                                       .tag = arguments[TAG].text};
    const char **paths = bale_build_memory(in, count, sizeof *paths);
    if (!paths)
        return NULL;
    for (int64_t i = 0; i < count; i++)
        paths[i] = arguments[PATHS].items[i].text;
    if (arguments[MEMBER].text)
        return open_member(group, in, *paths, &options, arguments[MEMBER].text);
    const bale_many_options how = {(int)numbers[AXIS], numbers[STACK]};
    return BALE_MAKE(
        in, numbers[MANY]
                ? bale_open_many(&in->next, in->context, paths, count, &how, &options, in->error)
                : bale_open(&in->next, in->context, *paths, &options, in->error));
}

/* The snapshot gets the origin too, so that what is made of it can travel on. */
bale_array *bale_replay_commit(bale_builder *in, bale_array *opened, uint64_t name) {
    bale_lineage *origin = bale_build_ok(in) ? bale_lineage_of(in, opened) : NULL;
    bale_array *frozen = opened;
    if (bale_expect_valid(in, origin && origin->opens && bale_is_variable(opened)))
        frozen = BALE_MAKE(in, bale_snapshot(&in->next, opened, in->error));
    if (origin && bale_build_ok(in)) {
        bale_variable_set_lineage(frozen, origin);
        bale_scanner paths;
        const int64_t count = bale_origin_paths(&paths, in, origin);
        bale_scan_tag(&paths);
        const char *first = bale_scan_text(NULL, &paths);
        if (bale_commit_name(origin->stamp, bale_variable_known(frozen).version) != name)
            BALE_REFUSE(in, BALE_ERROR_IO, "%.800s%s has changed since this result was defined",
                        first, count > 1 ? ", or a file that is joined to it," : "");
    }
    bale_lineage_release(origin);
    return frozen;
}
