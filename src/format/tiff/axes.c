#include "format/tiff/axes.h"

#include "base/memory.h"
#include "convention/image.h"
#include "format/tiff/microscopes.h"
#include "format/tiff/samples.h"

#include <bale/group.h>
#include <ctype.h>
#include <stdlib.h>

/* A plain strip beyond this is read in bands. */
#define LONG_STRIP (4 * BALE_MIB)

bale_tiff_axes bale_tiff_named_axes(const char *names, const int64_t *lengths,
                                    const bale_tiff_page *page) {
    bale_tiff_axes axes = {.described = true};
    for (int i = 0; names[i]; i++) {
        if (lengths[i] > 1) {
            axes.names[axes.lengths.ndim] = names[i];
            axes.lengths.length[axes.lengths.ndim++] = lengths[i];
        }
    }
    const bool planes = page->planar == PLANARCONFIG_SEPARATE, samples = page->samples > 1;
    bale_text_append(axes.names, sizeof axes.names, "%s%sYX%s", samples && planes ? "S" : "",
                     page->depth > 1 ? "Z" : "", samples && !planes ? "S" : "");
    return axes;
}

static int64_t planes_of(const bale_tiff_axes *axes) {
    return bale_volume(axes->lengths.ndim, axes->lengths.length);
}

static int64_t imagej_count(const char *description, const char *key, int64_t otherwise) {
    const char *found = strstr(description, key);
    return found ? bale_max(strtoll(found + strlen(key), NULL, 10), 1) : otherwise;
}

/* `order` starts with the axis that varies fastest. The channels may be the samples of a pixel. */
static bale_tiff_axes imagej_axes(const char *description, const bale_tiff_stack *stack) {
    const char *given = strstr(description, "\norder="), *order = given ? given + 7 : "";
    if (strspn(order, "cztCZT") != 3)
        order = "czt";
    char names[4] = "";
    int64_t lengths[3];
    for (int axis = 0; axis < 3; axis++) {
        const char name = names[axis] = (char)toupper(order[2 - axis]);
        lengths[axis] = imagej_count(description,
                                     name == 'C'   ? "\nchannels="
                                     : name == 'Z' ? "\nslices="
                                                   : "\nframes=",
                                     1);
    }
    const int64_t all = bale_volume(3, lengths);
    int64_t images = imagej_count(description, "\nimages=", all > 1 ? all : stack->count);
    const char *channels = strchr(names, 'C');
    const int64_t samples = stack->page.samples;
    if (channels && lengths[channels - names] == samples &&
        (images != all || stack->count * samples == all)) {
        lengths[channels - names] = 1;
        images /= images == all ? samples : 1;
    }
    return bale_volume(3, lengths) == images ? bale_tiff_named_axes(names, lengths, &stack->page)
                                             : bale_tiff_named_axes("I", &images, &stack->page);
}

/* tifffile's description is JSON with the whole shape. That ends in the page's, and perhaps ones.
 */
static bale_tiff_axes tifffile_axes(const char *description, const bale_tiff_page *page) {
    json_object *facts;
    bale_extents shape = {0}, own = {0};
    bale_tiff_axes axes = {0};
    bale_tiff_add_page_axes(&own, page, false);
    bale_json_parse(&facts, description, strlen(description), 32, BALE_ERROR_VALUE, NULL);
    const bool valid = bale_json_extents(&shape, bale_json_get(facts, "shape"));
    const char *names = bale_json_text(facts, "axes");
    for (int end = shape.ndim; valid && end >= own.ndim; end--) {
        axes.described = memcmp(shape.length + end - own.ndim, own.length,
                                (size_t)own.ndim * sizeof *own.length) == 0;
        if (axes.described) {
            axes.lengths = shape;
            axes.lengths.ndim = end - own.ndim;
            if (names && strlen(names) == (size_t)shape.ndim)
                memcpy(axes.names, names, (size_t)end);
        }
        if (axes.described || shape.length[end - 1] != 1)
            break;
    }
    json_object_put(facts);
    return axes;
}

/* tifffile puts its own after the user's. */
static const char *description_in(json_object *attributes) {
    const char *first = bale_json_text(attributes, "ImageDescription"),
               *second = bale_json_text(attributes, "ImageDescription1");
    return second && *second == '{' ? second : first ? first : "";
}

static bale_tiff_axes described_axes(const char *description, const bale_tiff_stack *stack) {
    return strncmp(description, "ImageJ=", 7) == 0 ? imagej_axes(description, stack)
           : *description == '{'                   ? tifffile_axes(description, &stack->page)
                                                   : (bale_tiff_axes){0};
}

/* Where the pixels of a page start, if its strips follow each other and are plain elements. */
static bale_status find_run(int64_t *run, bale_tiff_directory *directory,
                            const bale_tiff_page *page, bale_error *error) {
    const bale_tiff_entry *offsets = bale_tiff_find(directory, TIFFTAG_STRIPOFFSETS),
                          *sizes = bale_tiff_find(directory, TIFFTAG_STRIPBYTECOUNTS);
    const bale_dtype *dtype;
    uint64_t first = 0, end = 0, offset, size;
    *run = 0;
    BALE_TRY(bale_tiff_dtype(&dtype, page, error));
    if (page->tiled || !offsets || !sizes || (page->bits > 8 && page->bits != 8 * dtype->size) ||
        bale_tiff_scalar(directory, TIFFTAG_COMPRESSION, COMPRESSION_NONE) != COMPRESSION_NONE ||
        bale_tiff_scalar(directory, TIFFTAG_FILLORDER, FILLORDER_MSB2LSB) != FILLORDER_MSB2LSB)
        return BALE_OK;
    const int64_t count = bale_min(offsets->count, sizes->count);
    char *all_sizes;
    bale_status status = bale_tiff_bytes(&all_sizes, directory, sizes, error);
    for (int64_t i = 0; status == BALE_OK && i < count; i++, end = offset + size) {
        size = bale_tiff_number(directory, sizes, all_sizes, i).u;
        status = bale_tiff_integer(&offset, directory, offsets, i, error);
        if (status != BALE_OK || (i && offset != end))
            break;
        first = i ? first : offset;
        if (i == count - 1 && first < (uint64_t)directory->file->state.size &&
            offset + size - first >= (uint64_t)bale_tiff_page_size(page))
            *run = (int64_t)first;
    }
    bale_free(all_sizes);
    return status;
}

/* One page claims more planes. MetaMorph, tifffile and, beyond 4 GiB, ImageJ write them right after
 * its pixels. But if nothing follows those, a program has cut the page from a stack and kept the
 * description. */
static bale_status find_further_planes(bale_tiff_stack *stack, bale_tiff_directory *directory,
                                       const char *description, bale_error *error) {
    enum { PADDING = 16 };
    const int64_t size = bale_tiff_page_size(&stack->page), planes = planes_of(&stack->axes);
    const bool metamorph = bale_tiff_find(directory, BALE_TIFF_UIC2);
    if (directory->next && !metamorph && !strstr(description, BALE_TIFF_TRUNCATED))
        return BALE_OK; /* what follows belongs to the next page */
    BALE_TRY(find_run(&stack->run, directory, &stack->page, error));
    int64_t end = (int64_t)directory->offset > stack->run ? (int64_t)directory->offset
                                                          : directory->file->state.size;
    for (int i = 0; i < directory->count; i++)
        if (directory->entries[i].offset >= bale_size_add(stack->run, size))
            end = bale_min(end, directory->entries[i].offset);
    if (stack->run && end - stack->run >= bale_size_mul(planes, size))
        return BALE_OK;
    if (stack->run && end - stack->run - size > PADDING)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT,
                         "it is cut short: it describes %lld planes, but has room for %lld",
                         (long long)planes, (long long)((end - stack->run) / bale_max(size, 1)));
    if (!stack->run && metamorph)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it is a compressed MetaMorph stack, which bale lacks");
    stack->run = 0;
    return BALE_OK;
}

/* Names that repeat, such as tifffile's Q for any unknown axis, are of no use. */
static bale_status put_names(json_object *attributes, const char *names, bale_error *error) {
    for (const char *name = names; *name; name++)
        if (!isalpha((unsigned char)*name) || strchr(name + 1, *name))
            return BALE_OK;
    bool valid = true;
    json_object *list =
        *names ? bale_json_set(attributes, BALE_DIMENSION_NAMES, json_object_new_array(), &valid)
               : NULL;
    for (; *names; names++)
        bale_json_append(list, json_object_new_string_len(names, 1), &valid);
    return bale_allocated(valid, error);
}

bale_status bale_tiff_find_axes(bale_tiff_stack *stack, bale_tiff_directory *directory,
                                json_object *attributes, bale_error *error) {
    bale_tiff_axes *axes = &stack->axes;
    if (!axes->described)
        BALE_TRY(bale_tiff_read_microscope(axes, attributes, directory, &stack->page, error));
    if (!axes->described)
        *axes = described_axes(description_in(attributes), stack);
    if (strncmp(description_in(attributes), "ImageJ=", 7) == 0)
        BALE_TRY(bale_tiff_read_imagej_steps(attributes, description_in(attributes), error));
    if (stack->count == 1 && planes_of(axes) > 1)
        BALE_TRY(find_further_planes(stack, directory, description_in(attributes), error));
    if (!stack->run && (!axes->described || planes_of(axes) != stack->count)) {
        /* What was cut from a stack still has rows and columns of a known size. */
        *axes = bale_json_get(attributes, bale_step_attribute('X'))
                    ? bale_tiff_named_axes("I", &stack->count, &stack->page)
                    : (bale_tiff_axes){{stack->count > 1, {stack->count}}};
        axes->described = false;
    }

    const bale_tiff_page *page = &stack->page;
    if (!stack->run && stack->count == 1 && page->photometric != PHOTOMETRIC_YCBCR &&
        bale_size_mul(bale_tiff_row_samples(page) * page->bits / 8, page->piece_height) >
            LONG_STRIP)
        BALE_TRY(find_run(&stack->run, directory, page, error));
    return put_names(attributes, axes->names, error);
}
