/* Arrays in files, in folders and on servers. docs/data.md lists the formats. */
#ifndef BALE_FILE_H
#define BALE_FILE_H

#include "attributes.h"
#include "storage.h"

BALE_BEGIN_DECLS

/* A file of nothing but elements, which has the `dtype` of the open options. */
typedef struct bale_raw_options {
    bale_extents
        shape;      /* one length may be -1, for as many as the file has; by default just that */
    int64_t offset; /* of the first element */
    bool big_endian, fortran;
    uint64_t reserved[4]; /* zero */
} bale_raw_options;

typedef enum bale_header { BALE_HEADER_AUTO = 0, BALE_HEADER_YES, BALE_HEADER_NO } bale_header;

typedef enum bale_date_order {
    BALE_DATE_AUTO = 0,
    BALE_DATE_YMD, /* which also takes digits alone, such as 20010304, for a date */
    BALE_DATE_DMY,
    BALE_DATE_MDY
} bale_date_order;

/* For a table in text that could be read in two ways. A zero lets the content decide. */
typedef struct bale_table_options {
    char delimiter; /* a space stands for any run of spaces and tabs */
    char decimal;   /* '.' or ',' */
    bale_header header;
    /* Columns that are coordinates whatever they hold, by name or by number from 0, with commas
     * between them. The first is the index of the rows. */
    const char *index_col;
    bale_date_order date_order;
    uint32_t reserved[5]; /* zero */
} bale_table_options;

/* Where the URLs of S3 have the bucket: in the path, or in the name of the host. */
typedef enum bale_addressing {
    BALE_ADDRESSING_AUTO,
    BALE_ADDRESSING_PATH,
    BALE_ADDRESSING_VIRTUAL
} bale_addressing;

/* What is null here comes from AWS's variables, or else from its config and credentials files. */
typedef struct bale_s3_options {
    const char *profile;  /* its credentials then come before those of the variables */
    const char *endpoint; /* the URL of a server other than Amazon's */
    const char *region;
    bale_addressing addressing;
    bool requester_pays;  /* agree to be charged for the requests */
    bool sole_writer;     /* so a server without conditional writes will do */
    uint64_t reserved[4]; /* zero */
} bale_s3_options;

typedef struct bale_remote_options {
    const char *cache;     /* a folder that keeps what is fetched; by default BALE_CACHE, or none */
    double timeout;        /* the seconds that a request may stall; by default 30 */
    int attempts;          /* at each request; by default 5 */
    bool anonymous;        /* do not sign requests to S3, even if there are credentials */
    int64_t cache_limit;   /* bytes; by default BALE_CACHE_LIMIT, or 10 GiB */
    const char *ca_bundle; /* a file of the certificates to trust, in place of the system's */
    const bale_s3_options *s3;
    uint64_t reserved[6]; /* zero */
} bale_remote_options;

typedef struct bale_open_options {
    bool writable;
    bool no_sync; /* as in bale_storage */
    /* For a file that does not record its dtype. Any other must have this one. */
    const bale_dtype *dtype;
    const char
        *name; /* of an array in a group, such as "model/wind"; or end the path in "::name" */
    /* The numbers as they are stored, with all attributes, in place of the physical values. */
    bool as_stored;
    /* Arrays get neither coordinates nor names of dimensions, for a caller that keeps its own. */
    bool unlabelled;
    const bale_raw_options *raw; /* if set, the content does not decide the format */
    const bale_table_options *table;
    const bale_remote_options *remote;
    const char *tag;      /* of a .bale file: the commit to read, in place of the latest */
    uint64_t reserved[8]; /* zero */
} bale_open_options;

/* Opens a file, a folder or a URL (http, https or s3), whose format is known by its content. Data
 * is read when it is needed, and each operation on a local .bale, .b2nd or Zarr array sees its
 * latest state. A group that has one array, apart from coordinates, needs no name. A pattern is
 * opened as by `bale_open_many`. */
BALE_API BALE_MUST_CHECK bale_status bale_open(bale_array **array, bale_context *context,
                                               const char *path, const bale_open_options *options,
                                               bale_error *error);

/* Lets go of the descriptors and locks of an array that was opened, or made at a path. Using it or
 * its views then fails with BALE_ERROR_VALUE; it must still be released. Lazy results that were
 * made earlier open the file while they read, and fail if it has changed. A transaction that is
 * under way goes on, and the closing takes effect at its end. It does nothing to any other array,
 * or a second time. Null is allowed. Safe beside any other call. */
BALE_API void bale_close(bale_array *array);
BALE_API bool bale_is_closed(const bale_array *array);

/* Lets go of the descriptors of a read-only array, which stays usable as those lazy results do. */
BALE_API void bale_suspend(bale_array *array);

typedef struct bale_many_options {
    int axis;
    bool stack;           /* along a new axis, in place of one that the files have */
    uint64_t reserved[4]; /* zero */
} bale_many_options;

/* Joins files into one lazy, read-only array, in the order of `paths`. Each may be a pattern, whose
 * matches come in the order of their times, or else in natural order: "day2" before "day10". Axis 0
 * gives way to the time if the files differ in that alone. Other grids are refused, and so are
 * matches that overlap in time. The array has the attributes that all files agree on. A file holds
 * no descriptor while it is not read, so there may be thousands. */
BALE_API BALE_MUST_CHECK bale_status bale_open_many(bale_array **array, bale_context *context,
                                                    const char *const *paths, int64_t count,
                                                    const bale_many_options *how,
                                                    const bale_open_options *options,
                                                    bale_error *error);

/* Whether a local path or an s3 URL has *, ? or [...], and is not the name of a local file. */
BALE_API bool bale_is_pattern(bale_context *context, const char *path);

/* Reads a whole file into memory, compressed. */
BALE_API BALE_MUST_CHECK bale_status bale_load(bale_array **array, bale_context *context,
                                               const char *path, const bale_storage *storage,
                                               bale_error *error);

/* Streams any array into a new file, which may be an object of S3 or of a mounted store, in the
 * format that the extension names; `storage->path` is not used. The file appears whole and durable,
 * or not at all. It may replace a file that `array` reads. "group.bale::name", "group.zarr::name"
 * and "group.zarr/name" add an array to a group. Its coordinates go with it where the format can
 * hold them, and the storage is not for those. */
BALE_API BALE_MUST_CHECK bale_status bale_save(bale_array *array, const char *path,
                                               const bale_storage *storage, bale_error *error);

/* Appends an array and its coordinates to those at `path`, along the dimension `dim`. Times take
 * the file's units, and values its packing. It refuses other grids or units, times that are not
 * later, and a file that has further arrays along `dim`. In .bale and .b2nd it is one commit; in
 * Zarr it is one for each array, the coordinate's last. If the path has nothing yet, it is
 * `bale_save`; otherwise only `no_sync` of the storage applies. */
BALE_API BALE_MUST_CHECK bale_status bale_save_appending(bale_array *array, const char *path,
                                                         const char *dim,
                                                         const bale_storage *storage,
                                                         bale_error *error);

/* What a format can hold and do. */
enum {
    BALE_FORMAT_ATTRIBUTES = 1 << 0, /* of each array, so that packed values stay packed */
    BALE_FORMAT_GROUPS = 1 << 1,     /* several arrays, with names */
    BALE_FORMAT_TREE = 1 << 2,       /* it is many files, and a path can lead to a member */
    BALE_FORMAT_CHUNKS = 1 << 3,     /* the storage's chunks and codec */
    BALE_FORMAT_BLOCKS = 1 << 4,     /* bale's own blocks, which are copied as they are */
    BALE_FORMAT_SHARDS = 1 << 5,     /* the storage's shards and zarr_format */
    BALE_FORMAT_DEFLATE = 1 << 6,    /* without chunks, the codec zlib or none for all of it */
    BALE_FORMAT_SPARSE = 1 << 7,     /* without these two, such an array is saved dense */
    BALE_FORMAT_QUANTIZED = 1 << 8,
    BALE_FORMAT_RAGGED = 1 << 9,
    BALE_FORMAT_CHANGES = 1 << 10, /* it can be opened for writing */
    BALE_FORMAT_COMMITS = 1 << 11, /* one covers all its members, and can have a tag */
    BALE_FORMAT_NETCDF = 1 << 16   /* netCDF's data model, where a list of numbers is an array */
};

typedef struct bale_format {
    const char *extension; /* such as ".zarr" */
    unsigned flags;
    size_t root_length; /* of the part of the path that names the file or the whole tree */
    uint64_t reserved[4];
} bale_format;

/* The format that saving to `path` would use. Fails with BALE_ERROR_VALUE if there is none. */
BALE_API BALE_MUST_CHECK bale_status bale_format_of(bale_format *format, const char *path,
                                                    bale_error *error);

/* The flags of the format that `bale_group_format` or the `kind` of `bale_info` names; 0 for any
 * other name. */
BALE_API unsigned bale_format_flags(const char *name);

/* Removes a file that bale knows by its first bytes, a .b2nd folder, or a Zarr array or group. It
 * refuses anything else, and a .b2nd folder that holds more. Of a symbolic link, it removes only
 * the link. With "file::name" it is `bale_group_remove` of that member. */
BALE_API BALE_MUST_CHECK bale_status bale_remove(bale_context *context, const char *path,
                                                 bale_error *error);

/* The bytes that a .b2nd file of the array would hold. */
BALE_API BALE_MUST_CHECK bale_status bale_to_bytes(bale_bytes *frame, bale_array *array,
                                                   const bale_storage *storage, bale_error *error);

typedef struct bale_bytes_options {
    /* Use the caller's bytes in place of a copy. They must not change until `release` is called,
     * which does not happen if `bale_from_bytes` fails. */
    bool shared;
    void (*release)(void *user);
    void *user;
    bool as_stored;       /* as in bale_open_options */
    uint64_t reserved[3]; /* zero */
} bale_bytes_options;

/* Makes an array of a frame, such as `bale_to_bytes` gives or a .b2nd file holds. */
BALE_API BALE_MUST_CHECK bale_status bale_from_bytes(bale_array **array, bale_context *context,
                                                     const void *frame, size_t size,
                                                     const bale_bytes_options *options,
                                                     bale_error *error);

typedef struct bale_damage {
    int64_t chunk;
    int64_t start[BALE_MAX_DIMS], count[BALE_MAX_DIMS]; /* the elements that cannot be read */
    const char *cause;
    int ndim;
    /* These are for `bale_group_check`. The chunk is -1 if all of the member is lost. */
    const char *member, *tag;
    uint64_t reserved[4];
} bale_damage;

/* Verifies and decodes every block, and tells `found`, which may be null, of each damaged chunk or
 * block. Fails with BALE_ERROR_CORRUPT if there was any. All other elements stay readable.
 * `*covered`, unless that is null, tells whether checksums vouch for all of the file. */
BALE_API BALE_MUST_CHECK bale_status bale_check(bool *covered, bale_array *array,
                                                void (*found)(void *user,
                                                              const bale_damage *damage),
                                                void *user, bale_error *error);

BALE_END_DECLS

#endif
