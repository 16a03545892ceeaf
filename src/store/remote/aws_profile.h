/* One profile of the config and credentials files that AWS's tools share. */
#ifndef BALE_STORE_REMOTE_AWS_PROFILE_H
#define BALE_STORE_REMOTE_AWS_PROFILE_H

#include "base/names.h"

/* A zeroed one is empty. */
typedef struct bale_aws_profile {
    bale_names lines; /* "section\nkey\nvalue" */
    char name[256];
    bool exists;
} bale_aws_profile;

/* A file that is absent counts as empty. Free `lines` even if this fails. */
bale_status bale_aws_profile_read(bale_aws_profile *profile, bale_context *context,
                                  const char *name, bale_error *error);

/* Null if the key is absent or empty. The credentials file comes first. A nested key is written
 * as "s3.addressing_style". */
const char *bale_aws_setting(const bale_aws_profile *profile, const char *key);

/* The same in the section of services that the profile names. */
const char *bale_aws_service_setting(const bale_aws_profile *profile, const char *key);

/* A variable of the environment; null if it is empty. */
const char *bale_variable(const char *name);

#endif
