/* The .bale file: a tree of arrays under one commit. */
#include "format/b2nd/b2nd.h"
#include "format/bale/catalog.h"
#include "format/members.h"

static bool matches(const uint8_t *start, bale_file *file) {
    (void)file;
    return memcmp(start, BALE_FILE_MAGIC, strlen(BALE_FILE_MAGIC)) == 0;
}

static bale_status open_file(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    bale_catalog *catalog;
    BALE_TRY(bale_file_commit_load(&catalog, opening->file, opening->options->writable, error));
    return bale_open_catalog(opened, catalog, opening, error);
}

const bale_driver bale_bale_driver = {
    .name = "bale",
    .extension = ".bale",
    .can = BALE_FORMAT_ATTRIBUTES | BALE_FORMAT_GROUPS | BALE_FORMAT_CHUNKS | BALE_FORMAT_BLOCKS |
           BALE_FORMAT_SPARSE | BALE_FORMAT_QUANTIZED | BALE_FORMAT_RAGGED | BALE_FORMAT_CHANGES |
           BALE_FORMAT_COMMITS,
    .dtypes = BALE_DTYPES_ALL,
    .matches = matches,
    .open = open_file,
    .remove = bale_b2nd_remove,
    .begin = bale_members_begin,
    .end = bale_members_end,
    .preview = bale_members_preview,
    .catalog = &bale_file_catalog_type,
    .create = bale_members_create};
