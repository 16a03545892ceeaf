/* The members of groups, and the consolidated copy of their metadata. */
#ifndef BALE_FORMAT_ZARR_HIERARCHY_H
#define BALE_FORMAT_ZARR_HIERARCHY_H

#include "format/zarr/node.h"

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

#endif
