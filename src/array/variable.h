/* The kind of array that can change. It points to an immutable version, and a change swaps that.
 *
 * Readers take a reference to the version and need no lock. A transaction works on versions of its
 * own, which only its thread sees until it commits. */
#ifndef BALE_ARRAY_VARIABLE_H
#define BALE_ARRAY_VARIABLE_H

#include "array/array.h"
#include "array/attributes.h"
#include "array/lineage.h"
#include "io/holdings.h"

typedef struct bale_state {
    bale_array *version;
    bale_attributes *attributes;
    bale_array *labels; /* a record of label/record.h, or null; a file's states have none */
} bale_state;

bale_state bale_state_retain(bale_state state);
void bale_state_release(bale_state state);

/* Where a new array goes, which decides its default codec and blocks. */
typedef enum bale_destination { BALE_TO_MEMORY, BALE_TO_FRAME, BALE_TO_BALE } bale_destination;

/* How a format keeps the parts of a composite in one file. */
struct bale_chunked;
struct bale_file;
typedef struct bale_container_type {
    /* A part of zeros that is described by `model`. */
    bale_status (*new_part)(bale_array **part, struct bale_file *file,
                            const struct bale_chunked *model, bale_error *error);
    struct bale_file *(*file_of)(const bale_array *part); /* null unless it is such a part */
    bale_destination destination;
} bale_container_type;

typedef struct bale_repository bale_repository; /* array/repository.h */

/* Where a variable's commits are kept, if that is not memory: the first member of a format's own.
 */
typedef struct bale_home bale_home;
struct bale_home {
    const char *path;
    /* Gives the latest commit, or leaves `newer` empty if that is `known`. */
    bale_status (*refresh)(bale_state *newer, bale_home *home, const bale_array *known,
                           bale_error *error);
    bale_status (*lock)(void **lock, bale_home *home, bale_error *error);
    /* The lock is held for these. They give the version that takes the place of the given one.
     * Without `force`, `tidy` gives none unless there is much to gain. */
    bale_status (*commit)(bale_array **committed, bale_home *home, bale_state pending,
                          bale_error *error);
    bale_status (*tidy)(bale_array **tidied, bale_home *home, bale_state state, bool force,
                        bale_error *error);
    void (*destroy)(bale_home *home);
    /* Its storage changes in place, so a version costs every commit something while it lives. Each
     * look takes a new one, and the variable keeps none. */
    bool in_place;
    /* Optional: whether `commit` takes this overlay as it is. Then a single write becomes one too.
     */
    bool (*takes_overlay)(const bale_array *overlay);
    const bale_container_type *container; /* if it holds a composite */
    /* For one of many arrays in a file, these take the place of all hooks but `destroy`. */
    bale_repository *repository;
    const char *member;
    void (*unlock)(void *lock); /* optional, for a lock that is not that of a path */
};

/* Makes a variable show other values than its versions hold: the first member of its maker's own.
 */
typedef struct bale_decoder bale_decoder;
struct bale_decoder {
    const bale_dtype *dtype;
    bool identity; /* it changes only the attributes */
    /* Fails for a commit that it does not apply to. */
    bale_status (*check)(const bale_decoder *decoder, bale_state stored, bale_error *error);
    /* `attributes` may be null. */
    bale_status (*decode)(bale_array **version, bale_attributes **attributes,
                          const bale_decoder *decoder, bale_state stored, bale_error *error);
    void (*destroy)(bale_decoder *decoder);
};

/* Ends the message for a write to a file that is open for reading. */
#define BALE_WAYS_TO_WRITE                                                                         \
    "; change a copy in memory, from bale.load(path) or a.copy(), or open it with mode 'r+' to "   \
    "change the file, if its format allows that"

/* Takes over `state` and `home`, also if it fails. `home` may be null. */
bale_status bale_variable_new(bale_array **array, bale_state state, bale_home *home, bool read_only,
                              bale_error *error);

/* A read-only variable of a file that has no commits to follow. Takes over `state`, also if it
 * fails. */
bale_status bale_variable_fixed(bale_array **array, bale_state state, const char *path,
                                bale_error *error);

/* Puts a fixed variable in the place of an array that a format gave bare, or null if that fails. */
bale_status bale_make_closable(bale_array **array, const char *path, bale_error *error);

/* For a variable that no one else holds yet: gives it what closing it suspends, which may be null.
 */
void bale_variable_hold(bale_array *array, bale_holdings *holdings);

static inline bool bale_is_variable(const bale_array *array) { return array->kind->variable; }

/* What this thread sees of any array now, to be released. Only variables have attributes. */
bale_status bale_array_state(bale_state *state, bale_array *array, bale_error *error);
/* The same as of a moment, which may be null. */
bale_status bale_array_state_at(bale_state *state, bale_array *array, bale_moment *moment,
                                bale_error *error);

/* The same beneath the variable's decoder. A transaction's pending state lies beneath it too. */
bale_status bale_stored_state(bale_state *state, bale_array *array, bale_moment *moment,
                              bale_error *error);

/* These two are for a variable that no one else holds yet. The first gives the state that it was
 * made with, borrowed. The second takes over the decoder. */
bale_state bale_variable_known(const bale_array *array);
void bale_variable_set_decoder(bale_array *array, bale_decoder *decoder);

/* Of any array; null if it has none. */
const bale_decoder *bale_decoder_of(const bale_array *array);

/* The present shape of any array; or the last that it had, if it is closed or its file cannot be
 * read now. The first also fails in that last case. */
bale_status bale_array_read_shape(bale_extents *shape, bale_array *array);
bale_extents bale_array_shape(bale_array *array);

bale_status bale_variable_begin(bale_array *array, bale_error *error);

/* Ends the innermost transaction: commits if `status` is BALE_OK, and otherwise returns that. */
bale_status bale_variable_end(bale_array *array, bale_status status, bale_error *error);

/* The state that this thread's transaction works on; null if it has begun none. Its members may be
 * replaced. */
bale_state *bale_variable_pending(bale_array *array);

/* These two are for the thread that has a transaction on it. The first counts the nested ones too,
 * and those on its whole file. The second is the caller's to keep; at first it is empty. */
int64_t bale_variable_depth(bale_array *array);
bale_box *bale_variable_last_write(bale_array *array);

/* Whether this thread may see changes to it that are not committed: those of its own transaction,
 * or of any that its repository has. */
bool bale_variable_is_uncommitted(bale_array *array);

/* How many commits have changed it through this handle. */
uint64_t bale_variable_commit_count(bale_array *array);

/* Sleeps while that is `count`, for `milliseconds` at most. Returns whether it still is. */
bool bale_variable_sleep(bale_array *array, uint64_t count, int milliseconds);

/* Whether it was opened from files, or made at a path. */
bool bale_variable_is_open(const bale_array *array);

/* The path whose commits it follows, or null. */
const char *bale_variable_followed_path(const bale_array *array);

/* A variable takes one lineage, which it retains, and drops when its values change; unless that is
 * an origin. The second gives a reference, or null. */
void bale_variable_set_lineage(bale_array *array, bale_lineage *lineage);
bale_lineage *bale_variable_lineage(bale_array *array);

/* Whether it has a lineage, or follows a path. It takes no lock. */
bool bale_variable_is_traced(const bale_array *array);

/* Null unless its commits go to a file. */
const bale_home *bale_variable_home(const bale_array *array);

bool bale_variable_is_read_only(const bale_array *array);

/* The dtype of its versions. */
const bale_dtype *bale_variable_stored_dtype(const bale_array *array);

/* The kind of its versions, if that is a composite one. */
const bale_kind *bale_variable_composite(const bale_array *array);

/* What a variable keeps for label/handle.c, which alone knows what these arrays are. Closing the
 * variable empties them. */
typedef enum bale_label_slot { BALE_SLOT_LABELLER, BALE_SLOT_RESOLVED } bale_label_slot;

/* The first retains `content`, which may be null. The second gives a reference, or null. */
void bale_variable_set_slot(bale_array *array, bale_label_slot slot, bale_array *content);
bale_array *bale_variable_slot(bale_array *array, bale_label_slot slot);

/* Whether it has a labeller, or has shown labels or the names of its axes. It takes no lock. */
bool bale_variable_is_labelled(const bale_array *array);

/* These two are for a variable that no one else holds yet. The first retains the labels and, unless
 * they are null, the attributes. After the second it never counts as labelled. */
void bale_variable_set_labels(bale_array *array, bale_array *labels, bale_attributes *attributes);
void bale_variable_ignore_labels(bale_array *array);
bool bale_variable_ignores_labels(const bale_array *array);

/* For a file: makes the outermost commit give back all dead space. */
void bale_variable_force_tidy(bale_array *array);

#endif
