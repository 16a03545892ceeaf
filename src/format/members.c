/* A repository as a dataset. */
#include "format/members.h"

typedef struct members {
    bale_dataset dataset;
    bale_dataset_type type; /* with the format's name */
} members;

static bale_status list(bale_names *names, bale_dataset *dataset, bale_error *error) {
    return bale_repository_list(names, dataset->repository, error);
}

static bale_status open_member(bale_array **array, bale_dataset *dataset, const char *name,
                               bale_error *error) {
    return bale_member_open(array, dataset->repository, name, error);
}

static bale_status attributes_of(bale_attributes **attributes, bale_dataset *dataset,
                                 const char *name, bale_error *error) {
    bale_state state;
    BALE_TRY(bale_repository_find(&state, dataset->repository, name, NULL, error));
    const bool is_group = !state.version;
    if (is_group)
        *attributes = bale_attributes_retain(state.attributes);
    bale_state_release(state);
    return is_group ? BALE_OK : bale_no_such_member(error);
}

static void destroy(bale_dataset *dataset) { bale_repository_release(dataset->repository); }

bale_status bale_dataset_of(bale_dataset **dataset, bale_repository *repository,
                            bale_error *error) {
    const bale_site *site = bale_repository_site(repository);
    BALE_TRY(bale_dataset_new(dataset, site->context, NULL, sizeof(members), error));
    members *self = (members *)*dataset;
    self->type = (bale_dataset_type){bale_repository_type(repository)->format, list, open_member,
                                     attributes_of, destroy};
    self->dataset.type = &self->type;
    self->dataset.repository = bale_repository_retain(repository);
    self->dataset.root = site->writable ? site->path : NULL;
    self->dataset.no_sync = !site->syncs;
    return BALE_OK;
}

static void close_held(void *repository) { bale_repository_close(repository); }
static void release_held(void *repository) { bale_repository_release(repository); }

bale_status bale_holdings_add_repository(bale_holdings **holdings, bale_repository *repository,
                                         bale_error *error) {
    return bale_holdings_add(
        holdings, bale_repository_site(repository)->context,
        (bale_holding){bale_repository_retain(repository), close_held, release_held}, error);
}

/* Replaces the catalog; by null if this fails. */
static bale_status go_to_tag(bale_catalog **catalog, const char *tag, bale_error *error) {
    bale_catalog *latest = *catalog;
    bale_status status = bale_catalog_require_tag(latest, tag, error);
    if (status == BALE_OK)
        status = latest->type->tagged(catalog, latest, tag, error);
    if (status != BALE_OK)
        *catalog = NULL;
    bale_catalog_release(latest);
    return status;
}

/* Only a local file that is opened by itself has its commits followed. A tag's arrays do not follow
 * them, but they are known by their commit too, whatever becomes of the rest of the file. */
bale_status bale_open_catalog(bale_opened *opened, bale_catalog *catalog,
                              const bale_opening *opening, bale_error *error) {
    const bale_open_options *options = opening->options;
    bale_file *file = opening->file;
    const bale_site site = {file->context, file->path, options->writable, !options->no_sync};
    const bool alone = opening->local_path && !opening->one_of_many;
    bale_repository *repository;
    file->eager = site.syncs;
    if (options->tag)
        BALE_TRY(go_to_tag(&catalog, options->tag, error));
    BALE_TRY(bale_repository_new(&repository, catalog, &site, alone && !options->tag, error));
    bale_status status = bale_dataset_of(&opened->dataset, repository, error);
    if (status == BALE_OK && alone)
        status = bale_holdings_add_repository(opening->holdings, repository, error);
    bale_repository_release(repository);
    opened->follows = alone && status == BALE_OK;
    return status;
}
