/* Which images a file holds: its pages, sorted into stacks. */
#ifndef BALE_FORMAT_TIFF_CONTENTS_H
#define BALE_FORMAT_TIFF_CONTENTS_H

#include "format/tiff/stack.h"

typedef struct bale_tiff_image {
    bale_tiff_stack pixels;
    bale_tiff_stack mask; /* with a page for each of the image's, or none */
    json_object *facts;   /* attributes that its own tags do not have; may be null */
} bale_tiff_image;

/* A zeroed one is empty. */
typedef struct bale_tiff_contents {
    bale_tiff_image *images;
    int64_t count;
    json_object *unplaced; /* the facts of OME's only image, if the file lacks planes of it */
} bale_tiff_contents;

/* A directory, while the contents are found. */
typedef struct bale_tiff_listed {
    uint64_t offset;
    bale_tiff_page page; /* zero for an overview */
    uint32_t sort;       /* the bits of NewSubfileType */
    bool alone;          /* its pixels are followed by planes without directories */
    bool taken;          /* into an image */
    int64_t mask;        /* the index of its mask; 0 if it has none */
} bale_tiff_listed;

/* Finds at least one image. Free the contents even if this fails. */
bale_status bale_tiff_find_contents(bale_tiff_contents *contents, bale_tiff_client *client,
                                    bale_error *error);
void bale_tiff_contents_free(bale_tiff_contents *contents);

/* Adds an image without pages, and the page `listed[index]` to an image. */
bale_status bale_tiff_add_image(bale_tiff_contents *contents, bale_context *context,
                                bale_error *error);
bale_status bale_tiff_add_page(bale_tiff_image *image, bale_context *context,
                               bale_tiff_listed *listed, int64_t index, bale_error *error);

/* ome.c: adds each image of an OME description whose planes are all among the `count` pages. */
bale_status bale_tiff_add_ome_images(bale_tiff_contents *contents, bale_file *file,
                                     const char *description, bale_tiff_listed *listed,
                                     int64_t count, bale_error *error);

#endif
