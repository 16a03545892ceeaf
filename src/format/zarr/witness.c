#include "format/zarr/witness.h"

#include "base/memory.h"

enum { SAMPLE = 4096 };

static bale_path first_chunk(const bale_zarr *version) {
    static const int64_t origin[BALE_MAX_DIMS];
    return bale_zarr_key(version->site.prefix, bale_zarr_key_of(version->metadata, origin).text);
}

/* A server's failure is left to whoever reads the chunk. */
bale_status bale_zarr_summon_witness(const bale_zarr *version, bale_error *error) {
    if (!version->site.store->undated || version->site.followed)
        return BALE_OK;
    const bale_path key = first_chunk(version);
    bale_object sample = {0};
    const bale_status status =
        bale_store_get(&sample, version->site.store, &(bale_request){key.text, 0, SAMPLE}, error);
    bale_free(sample.data);
    return status == BALE_ERROR_IO ? BALE_OK : status;
}

/* A verdict that the store has changed stands. */
static bale_status ask(bale_verdict *verdict, bale_store *store, const char *prefix,
                       const char *name, bale_error *error) {
    return *verdict == BALE_CHANGED
               ? BALE_OK
               : store->type->recheck(verdict, store, bale_zarr_key(prefix, name).text, error);
}

static bale_status ask_all(bool *same, const bale_zarr *version, bale_error *error) {
    bale_store *store = version->site.store;
    const int format = version->metadata->format;
    bale_verdict verdict = BALE_NEVER_READ;
    BALE_TRY(ask(&verdict, store, version->site.prefix, bale_zarr_node_key(format, false), error));
    if (verdict == BALE_NEVER_READ) /* it is known by its group's consolidated metadata */
        BALE_TRY(ask(&verdict, store, "", format == 2 ? ".zmetadata" : "zarr.json", error));
    else if (format == 2)
        BALE_TRY(ask(&verdict, store, version->site.prefix, ".zattrs", error));
    if (store->undated)
        BALE_TRY(ask(&verdict, store, first_chunk(version).text, "", error));
    *same = verdict != BALE_CHANGED;
    return BALE_OK;
}

bool bale_zarr_should_ask_early(const bale_zarr *version) {
    const bale_zarr_site *site = &version->site;
    return bale_store_can(site->store, BALE_STORE_RECHECKS) && !site->followed && !site->newborn &&
           !site->store->undated && version->met_unsettled && version->asked < version->strangers;
}

/* A failure or a change is left for the end of the pass to find. */
void bale_zarr_ask_early(bale_zarr *version) {
    const int64_t strangers = version->strangers;
    bale_error ignored;
    bool same;
    if (atomic_exchange(&version->asked, strangers) == strangers ||
        ask_all(&same, version, &ignored) != BALE_OK || !same)
        return;
    long long known = version->vouched;
    while (known < strangers && !atomic_compare_exchange_weak(&version->vouched, &known, strangers))
        continue;
}

bale_status bale_zarr_ask_witnesses(bool *same, bale_zarr *version, bale_error *error) {
    const int64_t vouched = atomic_exchange(&version->vouched, 0);
    *same = vouched && vouched == version->strangers;
    return *same ? BALE_OK : ask_all(same, version, error);
}
