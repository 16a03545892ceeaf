/* A frame as a folder: an index file, and a numbered file for each chunk.
 *
 * Files are only added and removed, never changed. Each version pins an index that lists its
 * chunks, and an index keeps a hidden name while it is pinned. A chunk is removed once no index
 * lists it. */
#ifndef BALE_FORMAT_B2ND_FOLDER_H
#define BALE_FORMAT_B2ND_FOLDER_H

#include "format/b2nd/frame.h"

#define BALE_FOLDER_INDEX "chunks.b2frame"
#define BALE_FOLDER_LOCK ".bale-lock"
#define BALE_HIDDEN_INDEX ".index"

/* A missing one counts as damage. */
bale_status bale_folder_open_chunk(bale_file **file, bale_context *context, const char *folder,
                                   int64_t number, bale_error *error);

/* 0 if it is missing. */
bale_status bale_folder_chunk_size(int64_t *size, bale_context *context, const char *folder,
                                   int64_t number, bale_error *error);

/* Opens and pins the present index. */
bale_status bale_folder_open_index(bale_file **file, bale_context *context, const char *folder,
                                   bale_error *error);

bale_status bale_folder_lock(void **lock, bale_context *context, const char *folder,
                             bale_error *error);

/* The rest needs the writers' lock. */

/* A sorted set of chunk numbers. A zeroed one is empty; free `items`. */
typedef struct bale_numbers {
    int64_t *items, count;
} bale_numbers;

bale_status bale_numbers_add(bale_numbers *numbers, const bale_frame *frame, bale_context *context,
                             bale_error *error);
bool bale_numbers_have(const bale_numbers *numbers, int64_t number);

/* Stores a chunk under the lowest free number from `*number` on, and gives that. `taken` spares
 * looking at those files. */
bale_status bale_folder_add_chunk(int64_t *number, bale_context *context, const char *folder,
                                  const bale_numbers *taken, const void *chunk, int64_t size,
                                  bale_error *error);

/* Writes a pinned index under a hidden name. */
bale_status bale_folder_add_index(bale_file **file, bale_context *context, const char *folder,
                                  bale_frame *frame, const bale_attributes *attributes,
                                  bale_error *error);

/* Makes the chunks of `frame` that the present index lacks durable. */
bale_status bale_folder_sync_chunks(bale_context *context, const char *folder,
                                    const bale_frame *frame, bale_error *error);

/* Removes the indexes that are not pinned, and the chunks that the others do not list. */
bale_status bale_folder_reclaim(bale_context *context, const char *folder, bale_error *error);

/* Fails unless the folder is an array's, and holds nothing else. */
bale_status bale_folder_check_ours(bale_context *context, const char *folder, bale_error *error);

#endif
