/* One commit of a .bale file. */
#ifndef BALE_FORMAT_BALE_CATALOG_H
#define BALE_FORMAT_BALE_CATALOG_H

#include "array/catalog.h"
#include "format/bale/member.h"

#define BALE_FILE_MAGIC                                                                            \
    "\x89"                                                                                         \
    "BALE\r\n\x1a"

/* The file's first sector. Writing it is the commit. */
typedef struct bale_commit_record {
    char magic[8];
    int64_t number, time;
    int64_t end;  /* of the file, as far as it is committed */
    int64_t held; /* at most the bytes that only tags need */
    bale_pointer directory, tags;
    /* The names of features, between spaces: those that a reader must know, and those that only a
     * writer must. This version knows none. */
    char required[210], optional[210];
    uint32_t checksum;
} bale_commit_record;

_Static_assert(sizeof(bale_commit_record) == BALE_RECORD_SIZE, "the struct is the stored form");

typedef struct bale_file_tag {
    bale_revision revision;
    bale_pointer directory;
    int64_t end; /* of the file then: what later commits share with it lies before this */
} bale_file_tag;

typedef struct bale_file_commit {
    bale_catalog catalog;
    bale_commit_record record;
    bool drops; /* this process made it, by removing a member or a tag */
    /* These are read when they are first needed, and take no lock. */
    struct bale_found_member *_Atomic found;
    struct bale_file_log *_Atomic log;
} bale_file_commit;

extern const bale_catalog_type bale_file_catalog_type;

bale_status bale_file_commit_new(bale_file_commit **commit, bale_file *file,
                                 const bale_commit_record *record, bale_error *error);

/* The latest. */
bale_status bale_file_commit_load(bale_catalog **catalog, bale_file *file, bool writable,
                                  bale_error *error);

/* Null unless the commit has read that member. */
const bale_member *bale_known_member(bale_file_commit *commit, const char *name);

/* Borrowed, and from the oldest to the newest. */
bale_status bale_file_tags(const bale_file_tag **tags, int64_t *count, bale_file_commit *commit,
                           bale_error *error);

/* commit.c */
bale_status bale_file_commit_changes(bale_catalog **next, const bale_site *site, bale_catalog *base,
                                     const bale_change *changes, int64_t count, bale_error *error);
bale_status bale_file_commit_tag(bale_catalog **next, const bale_site *site, bale_catalog *base,
                                 const char *tag, bool remove, bale_error *error);
bale_pointer bale_tags_write(bale_appender *out, const bale_file_tag *tags, int64_t count);
void bale_record_seal(bale_commit_record *record, bale_context *context);

/* compaction.c. The first updates `held` where that could spare a compaction. */
void bale_file_commit_measure(bale_file_commit *commit, const bale_file_state *state);
bale_status bale_file_commit_tidy(bale_catalog **next, const bale_site *site, bale_catalog *base,
                                  bool force, bale_error *error);

#endif
