#include "store/remote/s3_settings.h"

#include "store/remote/aws_profile.h"
#include "store/remote/credentials.h"

#include <string.h>
#include <strings.h>

#define HOST "abcdefghijklmnopqrstuvwxyz0123456789-"

static const char *either(const char *first, const char *second) {
    return first && *first ? first : second;
}

static bale_status keep(const char **kept, bale_server *self, const char *text, bale_error *error) {
    return text && *text ? bale_server_keep(kept, self, text, strlen(text), false, error) : BALE_OK;
}

static bale_status take_keys(bale_server *self, const char *key, const char *secret,
                             const char *token, bale_error *error) {
    bale_credentials made;
    BALE_TRY(bale_credentials_set(&made, key, secret, token, error));
    BALE_TRY(keep(&self->client.credentials, self, made.pair, error));
    return keep(&self->client.token, self, made.token, error);
}

/* A profile that bale cannot sign with still reads public buckets. */
static bale_status take_credentials(bale_server *self, const bale_aws_profile *profile, bool chosen,
                                    bale_error *error) {
    const char *key = bale_variable("AWS_ACCESS_KEY_ID"),
               *secret = bale_variable("AWS_SECRET_ACCESS_KEY");
    if (!chosen && !key != !secret)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither");
    if (!chosen && key)
        return take_keys(self, key, secret, bale_variable("AWS_SESSION_TOKEN"), error);
    if (!profile->exists && (chosen || strcmp(profile->name, "default") != 0))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "AWS's config and credentials files have no profile '%s'", profile->name);
    const bool has_role = bale_aws_setting(profile, "role_arn");
    key = bale_aws_setting(profile, "aws_access_key_id");
    secret = bale_aws_setting(profile, "aws_secret_access_key");
    if (!key != !secret)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "the profile '%s' needs both aws_access_key_id and aws_secret_access_key",
                         profile->name);
    if (key && !has_role)
        return take_keys(self, key, secret, bale_aws_setting(profile, "aws_session_token"), error);
    self->hint = has_role || bale_aws_setting(profile, "sso_account_id")
                     ? "bale takes on no role and no SSO login by itself, so give a profile the "
                       "credential_process `aws configure export-credentials --profile NAME`"
                     : "no credentials were found";
    return has_role ? BALE_OK
                    : keep(&self->credential_process, self,
                           bale_aws_setting(profile, "credential_process"), error);
}

static bale_status take_endpoint(bale_server *self, const bale_aws_profile *profile,
                                 const bale_s3_options *options, bale_error *error) {
    const char *endpoint =
        either(either(options->endpoint, bale_variable("AWS_ENDPOINT_URL_S3")),
               either(bale_variable("AWS_ENDPOINT_URL"),
                      either(bale_aws_service_setting(profile, "s3.endpoint_url"),
                             bale_aws_setting(profile, "endpoint_url"))));
    const char *style = either(bale_aws_setting(profile, "s3.addressing_style"), "auto");
    const bale_addressing addressing = options->addressing             ? options->addressing
                                       : strcmp(style, "path") == 0    ? BALE_ADDRESSING_PATH
                                       : strcmp(style, "virtual") == 0 ? BALE_ADDRESSING_VIRTUAL
                                                                       : BALE_ADDRESSING_AUTO;
    if ((unsigned)addressing > BALE_ADDRESSING_VIRTUAL)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the style of addressing is not valid");
    /* A name with a dot would not match the certificate of its own host. */
    self->bucket_in_host = addressing ? addressing == BALE_ADDRESSING_VIRTUAL
                                      : !endpoint && !self->bucket[strspn(self->bucket, HOST)];
    if (!endpoint)
        return BALE_OK;
    if ((strncasecmp(endpoint, "http://", 7) != 0 && strncasecmp(endpoint, "https://", 8) != 0) ||
        strlen(endpoint) >= BALE_MAX_PATH || strpbrk(endpoint, "@?#"))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "the endpoint (as in AWS_ENDPOINT_URL) must start with http:// or "
                         "https://, and have no password or query");
    return bale_server_keep(&self->endpoint, self, endpoint, strlen(endpoint), true, error);
}

static bale_status configure(bale_server *self, const bale_aws_profile *profile,
                             const bale_remote_options *remote, const bale_s3_options *options,
                             bale_error *error) {
    const char *region = either(either(options->region, bale_variable("AWS_REGION")),
                                either(bale_variable("AWS_DEFAULT_REGION"),
                                       either(bale_aws_setting(profile, "region"), "us-east-1")));
    if (region[strspn(region, BALE_URL_PLAIN)] || strchr(region, '.') ||
        strlen(region) >= sizeof self->region)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "the region (as in AWS_REGION) is not the name of one");
    memcpy(self->region, region, strlen(region) + 1);
    self->client.requester_pays = options->requester_pays;
    self->sole_writer = options->sole_writer;
    if (!remote->ca_bundle)
        BALE_TRY(keep(
            &self->client.ca_file, self,
            either(bale_variable("AWS_CA_BUNDLE"), bale_aws_setting(profile, "ca_bundle")), error));
    BALE_TRY(take_endpoint(self, profile, options, error));
    return remote->anonymous ? BALE_OK : take_credentials(self, profile, options->profile, error);
}

bale_status bale_s3_configure(bale_server *self, const char *rest,
                              const bale_remote_options *remote, bale_error *error) {
    const bale_s3_options options = remote->s3 ? *remote->s3 : (bale_s3_options){0};
    const size_t length = strcspn(rest, "/");
    if (!length || strspn(rest, BALE_URL_PLAIN) != length || *rest == '.')
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the name of the bucket is not valid");
    BALE_TRY(bale_server_keep(&self->bucket, self, rest, length, false, error));
    rest += length + (rest[length] == '/');
    BALE_TRY(bale_server_keep(&self->base, self, rest, strlen(rest), true, error));
    BALE_TRY(bale_key_check(self->base, error));
    const char *name = either(either(options.profile, bale_variable("AWS_PROFILE")),
                              either(bale_variable("AWS_DEFAULT_PROFILE"), "default"));
    bale_aws_profile profile = {0};
    bale_status status = bale_aws_profile_read(&profile, self->store.context, name, error);
    if (status == BALE_OK)
        status = configure(self, &profile, remote, &options, error);
    bale_names_free(&profile.lines);
    return status;
}
