/* Checking a group: each of its members, in the latest commit and in those of its tags. */
#include "api/group.h"

#include "format/members.h"

typedef struct survey {
    void (*found)(void *user, const bale_damage *damage);
    void *user;
    const char *tag, *member;
    bool covered, told; /* of any damage to this member */
    int64_t damaged;
    bale_error first, latest;
} survey;

static void pass_on(void *user, const bale_damage *found) {
    survey *self = user;
    bale_damage damage = *found;
    damage.member = self->member;
    damage.tag = self->tag;
    self->told = true;
    if (self->found)
        self->found(self->user, &damage);
}

/* Damage is counted, and the survey goes on. */
static bale_status note(survey *self, bale_status status) {
    if (status != BALE_ERROR_CORRUPT)
        return status;
    if (!self->told)
        pass_on(self, &(bale_damage){-1, .cause = self->latest.message});
    if (!self->damaged++)
        self->first = self->latest;
    return BALE_OK;
}

static bale_status check_member(survey *self, bale_group *group, const char *name) {
    bale_array *array = NULL;
    bale_bytes attributes = {0};
    bale_group *subgroup = NULL;
    bool covered = true;
    self->member = name;
    self->told = false;
    bale_status status = bale_group_get(&array, &subgroup, group, name, &self->latest);
    if (status == BALE_OK)
        status = array ? bale_check(&covered, array, pass_on, self, &self->latest)
                       : bale_group_attributes_json(&attributes, subgroup, &self->latest);
    self->covered &= covered;
    bale_bytes_release(&attributes);
    bale_group_release(subgroup);
    bale_release(array);
    return note(self, status);
}

static bale_status check_members(survey *self, bale_group *group) {
    bale_names names = {0};
    bale_status status = check_member(self, group, "");
    self->told = false;
    if (status == BALE_OK)
        status = note(self, bale_group_members(&names, group, &self->latest));
    for (int64_t i = 0; status == BALE_OK && i < names.count; i++)
        status = check_member(self, group, names.items[i]);
    bale_names_free(&names);
    return status;
}

static bale_status open_tag(bale_group **older, const bale_group *group, bale_catalog *latest,
                            const char *tag, bale_error *error) {
    bale_catalog *catalog;
    bale_repository *repository;
    bale_dataset *dataset;
    BALE_TRY(latest->type->tagged(&catalog, latest, tag, error));
    BALE_TRY(bale_repository_new(&repository, catalog, bale_repository_site(group->repository),
                                 false, error));
    bale_status status = bale_dataset_of(&dataset, repository, error);
    bale_repository_release(repository);
    BALE_TRY(status);
    status = bale_group_of(older, dataset, group->path, "", error);
    bale_dataset_release(dataset);
    return status;
}

static bale_status check_tags(survey *self, const bale_group *group, bale_catalog *latest) {
    const bale_revision *log;
    int64_t count;
    self->member = "";
    self->told = false;
    bale_status status = latest->type->log(&log, &count, latest, &self->latest);
    if (status != BALE_OK)
        return note(self, status);
    for (int64_t i = 1; status == BALE_OK && i < count; i++) {
        bale_group *older = NULL;
        self->tag = log[i].tag;
        self->member = "";
        self->told = false;
        status = note(self, open_tag(&older, group, latest, self->tag, &self->latest));
        if (older)
            status = check_members(self, older);
        bale_group_release(older);
    }
    return status;
}

static bale_status check_all(survey *self, bale_group *group, bool with_tags) {
    bale_catalog *latest;
    BALE_TRY(check_members(self, group));
    if (!with_tags)
        return BALE_OK;
    BALE_TRY(bale_repository_catalog(&latest, group->repository, NULL, &self->latest));
    const bale_status status = check_tags(self, group, latest);
    bale_catalog_release(latest);
    return status;
}

bale_status bale_group_check(bool *covered, bale_group *group,
                             void (*found)(void *user, const bale_damage *damage), void *user,
                             bale_error *error) {
    BALE_REQUIRE(group, error);
    bale_group *pinned;
    survey self = {found, user, .covered = true};
    BALE_TRY(bale_group_pin(&pinned, group, error));
    const bale_status status = check_all(&self, pinned, group->repository && !*group->prefix);
    bale_group_release(pinned);
    if (covered)
        *covered = self.covered;
    if (status != BALE_OK && error)
        *error = self.latest;
    if (status != BALE_OK || !self.damaged)
        return status;
    return BALE_FAIL(error, BALE_ERROR_CORRUPT, "%lld member%s damaged; the first: %.900s",
                     (long long)self.damaged, self.damaged == 1 ? " is" : "s are",
                     self.first.message);
}
