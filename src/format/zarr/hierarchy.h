/* The members of groups, and the consolidated copy of their metadata. */
#ifndef BALE_FORMAT_ZARR_HIERARCHY_H
#define BALE_FORMAT_ZARR_HIERARCHY_H

#include "format/zarr/node.h"

/* `*format` is that of the group above, or 0. It becomes that of a new member; by default 3. */
bale_status bale_zarr_choose_format(int *format, int asked, bale_error *error);

/* Free the node even if this fails. `attributes` may be null. */
bale_status bale_zarr_group_node(bale_zarr_node *node, bale_context *context, int format,
                                 const bale_attributes *attributes, bale_error *error);

/* `name` is the member's path below the group, without a last slash. */
typedef bale_status bale_zarr_visit(void *visitor, const char *name, bale_zarr_node *node,
                                    bale_error *error);

/* Visits all that lies below a group, each group before its members. */
bale_status bale_zarr_walk(bale_store *store, const char *prefix, int format,
                           bale_zarr_visit *visit, void *visitor, bale_error *error);

/* The documents in a group's consolidated metadata, by their keys, for the caller to put; null if
 * it has none. */
bale_status bale_zarr_read_consolidated(json_object **documents, bale_store *store,
                                        const char *prefix, const bale_zarr_node *group,
                                        bale_error *error);

/* A copy of a member from those; absent if they lack it. */
bale_status bale_zarr_consolidated_node(bale_zarr_node *node, json_object *documents, int format,
                                        const char *name, bale_error *error);

/* Writes the consolidated metadata of the group in a folder. */
bale_status bale_zarr_consolidate(bale_context *context, const char *folder, bool durable,
                                  bale_error *error);

/* Does that again for each group above `path` that has it. Other programs trust it. */
bale_status bale_zarr_update_parents(bale_context *context, const char *path, bool durable,
                                     bale_error *error);

/* ---- For stores without paths. */

/* Writes the consolidated metadata of the group at the store's root. */
bale_status bale_zarr_consolidate_store(bale_store *store, bool durable, bale_error *error);

/* Gives the prefix of the group that a node may lie in. There is none above the store's top, or
 * above the first name that ends in ".zarr". */
bool bale_zarr_go_up(bale_path *prefix);

/* Makes the `count` nearest groups above `prefix`, unless another writer has. */
bale_status bale_zarr_make_parents(bale_store *store, const char *prefix, int count, int format,
                                   bale_error *error);

/* Makes the consolidated metadata of the groups above `prefix` agree with what lies there now. The
 * caller has the turn on that, and the other members may be changing. */
bale_status bale_zarr_amend_parents(bale_store *store, const char *prefix, bale_error *error);

#endif
