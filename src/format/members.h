/* A driver's functions for a format that has many arrays under one commit. They need only its
 * `catalog`. */
#ifndef BALE_FORMAT_MEMBERS_H
#define BALE_FORMAT_MEMBERS_H

#include "array/repository.h"
#include "format/saving.h"

/* members.c */

/* For `open`. Takes over the file's latest commit, also if it fails. */
bale_status bale_open_catalog(bale_opened *opened, bale_catalog *catalog,
                              const bale_opening *opening, bale_error *error);

/* Retains the repository. */
bale_status bale_dataset_of(bale_dataset **dataset, bale_repository *repository, bale_error *error);

/* Makes closing the holdings close the repository. */
bale_status bale_holdings_add_repository(bale_holdings **holdings, bale_repository *repository,
                                         bale_error *error);

/* members_save.c */
void bale_members_begin(bale_saving *saving);
void bale_members_end(bale_saving *saving);
void bale_members_preview(bale_saving *saving);
bale_status bale_members_create(bale_array **variable, const bale_saving *saving,
                                const bale_array *model, const bale_dtype *dtype,
                                const bale_extents *shape, bale_error *error);

/* Fails if the saving, which replaces a whole file, reads that file and would drop its tags. */
bale_status bale_members_check_replacing(const bale_saving *saving, bale_error *error);

#endif
