#include "format/tiff/sidecars.h"

#include "base/memory.h"
#include "format/beside.h"
#include "format/tiff/directory.h"

#include <ctype.h>
#include <errno.h>

/* A server may refuse what it lacks. */
static bale_status open_beside(bale_file **file, const bale_opening *opening, size_t stem,
                               const char *ending, bale_error *error) {
    bale_error failure = {0};
    const bale_status status = bale_open_beside(file, opening, stem, ending, &failure);
    if (status == BALE_OK || failure.os_error == (opening->local_path ? ENAMETOOLONG : EACCES))
        return BALE_OK;
    if (error)
        *error = failure;
    return status;
}

static bale_status read_text(char **text, bale_file *file, bale_error *error) {
    const int64_t size = file->state.size;
    char *bytes;
    if (size > BALE_TIFF_MAX_TEXT)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "%.800s has more than the limit of 64 MiB",
                         file->path);
    BALE_TRY(BALE_NEW_BYTES(bytes, file->context, size + 1, error));
    bale_status status = bale_file_read(file, bytes, size, 0, error);
    json_object *utf8 = status == BALE_OK ? bale_json_string(bytes, (size_t)size) : NULL;
    bale_free(bytes);
    BALE_TRY(status);
    BALE_TRY(bale_allocated(utf8, error));
    status = bale_copy_text(text, file->context, json_object_get_string(utf8), error);
    json_object_put(utf8);
    return status;
}

static bale_status text_beside(char **text, const bale_opening *opening, size_t stem,
                               const char *ending, bale_error *error) {
    bale_file *file;
    BALE_TRY(open_beside(&file, opening, stem, ending, error));
    const bale_status status = file ? read_text(text, file, error) : BALE_OK;
    bale_file_release(file);
    return status;
}

/* Of a.tif: a.tfw, a.tifw and a.wld; on a disk, also in capitals. */
static bale_status find_world(char **world, const bale_opening *opening, bale_error *error) {
    const char *path = opening->given, *dot = strrchr(path, '.');
    if (!dot || strchr(dot, '/') || strlen(dot) < 3 || strlen(dot) > 8)
        return BALE_OK;
    char endings[3][16] = {{'.', dot[1], dot[strlen(dot) - 1], 'w'}, "", ".wld"};
    bale_text_append(endings[1], sizeof endings[1], "%sw", dot);
    for (int i = 0; !*world && i < (opening->local_path ? 6 : 3); i++) {
        for (char *at = endings[i % 3]; *at; at++)
            *at = (char)(i < 3 ? tolower((unsigned char)*at) : toupper((unsigned char)*at));
        BALE_TRY(text_beside(world, opening, (size_t)(dot - path), endings[i % 3], error));
    }
    return BALE_OK;
}

bale_status bale_tiff_find_sidecars(bale_tiff_sidecars *self, const bale_opening *opening,
                                    bool place, bool mask, bale_error *error) {
    const size_t length = strlen(opening->given);
    if (!opening->local_path && strpbrk(opening->given, "?#")) /* a query fits one object only */
        return BALE_OK;
    BALE_TRY(text_beside(&self->auxiliary, opening, length, ".aux.xml", error));
    if (self->auxiliary && !strstr(self->auxiliary, "<PAMDataset")) {
        bale_free(self->auxiliary);
        self->auxiliary = NULL;
    }
    if (!place)
        BALE_TRY(find_world(&self->world, opening, error));
    if (!mask)
        BALE_TRY(open_beside(&self->mask, opening, length, ".msk", error));
    return BALE_OK;
}

void bale_tiff_sidecars_free(bale_tiff_sidecars *self) {
    bale_free(self->auxiliary);
    bale_free(self->world);
    bale_file_release(self->mask);
}
