/* From a member's name to its object. bale follows each link itself, so that it can tell a member
 * that is absent from one that cannot be read, and so that no link leads to a file outside the
 * folder of the one that was opened.
 *
 * A member's name is that of its link, with two exceptions. A name that is not UTF-8 is taken as
 * Latin-1. And NetCDF puts "_nc4_non_coord_" before that of a variable which is named as a
 * dimension is, but is not its coordinate. */
#ifndef BALE_FORMAT_NETCDF_HDF5_LINKS_H
#define BALE_FORMAT_NETCDF_HDF5_LINKS_H

#include "format/netcdf/hdf5/file.h"
#include "format/netcdf/variable.h"

typedef struct bale_hdf5_search {
    bale_hdf5_file *file;
    bale_linked_files *linked; /* unless null, gets each other file on the way */
    int hops;                  /* soft and external links so far */
} bale_hdf5_search;

/* These give an object to close, or else -1. They fail with BALE_ERROR_KEY if there is none. */

/* By the name of a member. */
bale_status bale_hdf5_find(hid_t *object, bale_hdf5_search *search, const char *name,
                           bale_error *error);

/* By one link of a group. */
bale_status bale_hdf5_follow(hid_t *object, bale_hdf5_search *search, hid_t group, const char *link,
                             bale_error *error);

/* By a file's name and a path in it, which the file of `origin` states. "." is that file itself. */
bale_status bale_hdf5_follow_out(hid_t *object, bale_hdf5_search *search, hid_t origin,
                                 const char *file, const char *path, bale_error *error);

/* The name of the member that a link of the group makes. */
bale_path bale_hdf5_member_name(const bale_hdf5_file *file, hid_t group, const char *link);

/* A named type that has attributes counts as an empty group. */
bool bale_hdf5_is_group(hid_t object);

/* NetCDF keeps a dimension that has no variable as a dataset, which is no array. */
bool bale_hdf5_is_array(const bale_hdf5_file *file, hid_t object);

#endif
