/* An open file that has many arrays under one commit. It is to a catalog what a variable is to a
 * version: readers take a reference to the latest, and a writer swaps in the next.
 *
 * It has one transaction at a time, which its groups and all handles to its members share. A handle
 * is a variable that keeps no pending state of its own, and looks its name up here. */
#ifndef BALE_ARRAY_REPOSITORY_H
#define BALE_ARRAY_REPOSITORY_H

#include "array/catalog.h"

/* ---- repository.c */

/* Takes over the catalog, also if it fails. Without `follows`, it shows that commit for good. */
bale_status bale_repository_new(bale_repository **repository, bale_catalog *catalog,
                                const bale_site *site, bool follows, bale_error *error);

/* An empty one, whose first commit puts it at the site's path. */
bale_status bale_repository_create(bale_repository **repository, const bale_catalog_type *type,
                                   const bale_site *site, bool overwrite, bale_error *error);

/* One that goes on showing what this thread sees now. Within a transaction, it is the same one. */
bale_status bale_repository_pin(bale_repository **pinned, bale_repository *repository,
                                bale_error *error);

/* Both allow null. */
bale_repository *bale_repository_retain(bale_repository *repository);
void bale_repository_release(bale_repository *repository);

/* Suspends its file, once no transaction is under way. From then on it shows the last commit that
 * it saw, and takes no changes. */
void bale_repository_close(bale_repository *repository);

const bale_site *bale_repository_site(const bale_repository *repository);
const bale_catalog_type *bale_repository_type(const bale_repository *repository);
bool bale_repository_follows(const bale_repository *repository);

/* A reference to the latest commit, or to the one that `moment` has seen if that is not null. */
bale_status bale_repository_catalog(bale_catalog **catalog, bale_repository *repository,
                                    bale_moment *moment, bale_error *error);

/* These two are as the catalog's, for what this thread sees. */
bale_status bale_repository_find(bale_state *state, bale_repository *repository, const char *name,
                                 bale_moment *moment, bale_error *error);
bale_status bale_repository_list(bale_names *names, bale_repository *repository, bale_error *error);

/* ---- member_order.c */

/* Sorts the names of members, which lack `prefix`, by when they were added. It is stable. */
bale_status bale_repository_sort(bale_names *names, bale_repository *repository, const char *prefix,
                                 bale_error *error);

/* ---- repository_commit.c */

bool bale_repository_in_transaction(bale_repository *repository);

/* How many this thread has begun, one within another. */
int64_t bale_repository_depth(bale_repository *repository);

/* Begins a transaction, or one nested in this thread's. `opener` tells whose it is. */
bale_status bale_repository_begin(bale_repository *repository, const void *opener,
                                  bale_error *error);

/* Ends the opener's innermost: commits if `status` is BALE_OK, and otherwise returns that. If later
 * ones are still open, a commit waits for their end, and a rollback takes them along. */
bale_status bale_repository_end(bale_repository *repository, const void *opener, bale_status status,
                                bale_error *error);

/* Whether this thread has a transaction that the opener began. */
bool bale_repository_has_begun(bale_repository *repository, const void *opener);

/* Rolls back all of those, for an opener that goes away. */
void bale_repository_abandon(bale_repository *repository, const void *opener);

/* These two work within a transaction. One gives the innermost another opener, and the other makes
 * the commit give back all dead space. */
void bale_repository_hand_over(bale_repository *repository, const void *opener);
void bale_repository_force_tidy(bale_repository *repository);

/* A commit of its own, so not within a transaction. */
bale_status bale_repository_tag(bale_repository *repository, const char *tag, bool remove,
                                bale_error *error);

/* ---- member.c. All but the first work within a transaction, which a failure must roll back. */

/* A variable that follows the name. Fails with BALE_ERROR_KEY unless that is an array. */
bale_status bale_member_open(bale_array **array, bale_repository *repository, const char *name,
                             bale_error *error);

/* As `bale_repository_find`, in the commit that the transaction started from. */
bale_status bale_repository_find_before(bale_state *state, bale_repository *repository,
                                        const char *name, bale_error *error);

/* Adds the arrays that have another shape than they have there. */
bale_status bale_repository_list_resized(bale_names *names, bale_repository *repository,
                                         bale_error *error);

/* The file for new versions, borrowed. */
bale_file *bale_member_file(bale_repository *repository);

/* Gives the state of a member that exists, whose parts may then be replaced. The second gives it
 * again. */
bale_status bale_member_edit(bale_state **state, bale_repository *repository, const char *name,
                             bale_error *error);
bale_state *bale_member_pending(bale_repository *repository, const char *name);

/* Retains the state, and makes the groups on the way. Fails if the name is taken, except that the
 * root group only gets the attributes. */
bale_status bale_member_add(bale_repository *repository, const char *name, bale_state state,
                            bale_error *error);

/* With all that lies below it. Fails with BALE_ERROR_KEY if there is none. */
bale_status bale_member_remove(bale_repository *repository, const char *name, bale_error *error);

#endif
