/* All objects of a file and the links between them, each visited once. It is built on first use,
 * and gives the listing, the names that references stand for, and the dimensions. Without it, each
 * of those would search the file again. */
#ifndef BALE_FORMAT_NETCDF_HDF5_TREE_H
#define BALE_FORMAT_NETCDF_HDF5_TREE_H

#include "base/table.h"
#include "format/netcdf/hdf5/file.h"

typedef enum bale_hdf5_role { BALE_HDF5_HIDDEN, BALE_HDF5_ARRAY, BALE_HDF5_GROUP } bale_hdf5_role;

typedef struct bale_hdf5_node {
    bale_hdf5_role role;
    int depth;
    uint64_t file;                  /* 0 for the one that was opened */
    int64_t link;                   /* that gives its own name: a hard one if possible; root: -1 */
    int64_t first_link, link_count; /* of a group */
    int64_t first_axis;             /* of a dataset */
    int ndim;
    bool is_scale;
    int64_t netcdf_id; /* of the dimension that a scale is, or -1 */
} bale_hdf5_node;

/* Values of a link's `node`. */
enum { BALE_HDF5_PENDING = -1, BALE_HDF5_DANGLING = -2, BALE_HDF5_UNREADABLE = -3 };

typedef struct bale_hdf5_link {
    int64_t group, node;
    bool hard;
} bale_hdf5_link;

typedef struct bale_hdf5_tree {
    bale_hdf5_node *nodes; /* the root is the first */
    bale_hdf5_link *links;
    bale_names link_names, member_names; /* one of each for a link */
    int64_t node_count;
    bale_table by_address; /* from a file and an address to the node */
    bale_error fault;      /* why some group could not be listed, if so */
    /* These belong to dimensions.c. */
    struct bale_hdf5_axis *axes;
    struct bale_hdf5_dimension *dimensions;
    int64_t axis_count, dimension_count;
} bale_hdf5_tree;

/* The file need not be entered. */
void bale_hdf5_tree_free(bale_hdf5_tree *tree);

/* A group has its members under each of its names, except within itself. */
bale_status bale_hdf5_list(bale_names *names, bale_hdf5_file *file, bale_error *error);

/* Null if no name leads to the object. */
bale_status bale_hdf5_node_of(const bale_hdf5_node **node, bale_hdf5_file *file, hid_t object,
                              bale_error *error);

/* The absolute path of the object at an address in the file of `origin`; empty if there is none. */
bale_status bale_hdf5_path_at(bale_path *path, bale_hdf5_file *file, hid_t origin, uint64_t address,
                              bale_error *error);

#endif
