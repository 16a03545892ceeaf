/* The files are INI, with one level of nesting by indentation:
 *
 *   [profile work]            in the credentials file, just [work]
 *   region = eu-west-1
 *   s3 =
 *     addressing_style = path
 *
 * They are the user's settings and no data, so they are not read through the context's I/O table.
 */
#include "store/remote/aws_profile.h"

#include "base/memory.h"
#include "io/path.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_LINE = 16384 };

const char *bale_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static char *trim(char *text) {
    text += strspn(text, " \t");
    for (size_t length = strlen(text); length && strchr(" \t\r\n", text[length - 1]);)
        text[--length] = '\0';
    return text;
}

typedef struct parser {
    bale_aws_profile *profile;
    bale_context *context;
    bool is_config;
    char section[300]; /* empty if it is of no interest */
    char parent[100];  /* the key that the lines indented beyond `indent` are nested in */
    size_t indent;
} parser;

static void start_section(parser *self, char *title) {
    const bool services = self->is_config && strncmp(title, "services ", 9) == 0,
               marked = self->is_config && strncmp(title, "profile ", 8) == 0;
    char *name = trim(title + (services ? 9 : marked ? 8 : 0));
    const size_t length = strlen(name);
    if (length > 1 && strchr("\"'", *name) && name[length - 1] == *name)
        name++ [length - 1] = '\0';
    const bool mine = !services && strcmp(name, self->profile->name) == 0 &&
                      (marked || !self->is_config || strcmp(name, "default") == 0);
    self->profile->exists |= mine;
    *self->section = *self->parent = '\0';
    if (mine || services)
        snprintf(self->section, sizeof self->section, mine ? "profile" : "services %.256s", name);
}

static bale_status take_line(parser *self, char *line, bale_error *error) {
    const size_t indent = strspn(line, " \t");
    char *key = trim(line), *end = strpbrk(key, *key == '[' ? "]" : "=:");
    if (!end || *key == '#' || *key == ';')
        return BALE_OK;
    *end = '\0';
    if (*key == '[')
        start_section(self, trim(key + 1));
    if (*key == '[' || !*self->section)
        return BALE_OK;
    const char *value = trim(end + 1);
    for (char *letter = key = trim(key); *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (!*self->parent || indent <= self->indent) {
        snprintf(self->parent, sizeof self->parent, *value ? "%.0s" : "%.90s.", key);
        self->indent = indent;
    }
    return *value ? bale_names_add(&self->profile->lines, self->context, error, "%s\n%s%s\n%s",
                                   self->section, self->parent, key, value)
                  : BALE_OK;
}

static bale_status read_file(parser *self, const char *variable, const char *name,
                             bale_error *error) {
    const char *given = bale_variable(variable), *home = bale_variable("HOME");
    const bool at_home = !given || strncmp(given, "~/", 2) == 0;
    if (at_home && !home)
        return BALE_OK;
    bale_path path;
    snprintf(path.text, sizeof path.text, "%s%s", at_home ? home : "",
             given ? given + at_home : name);
    FILE *file = fopen(path.text, "re");
    if (!file)
        return errno == ENOENT || errno == ENOTDIR || (errno == EACCES && !given)
                   ? BALE_OK
                   : bale_io_checked(errno, "read", path.text, error);
    bale_status status = BALE_OK;
    for (char line[MAX_LINE]; status == BALE_OK && fgets(line, sizeof line, file);)
        status = strlen(line) == sizeof line - 1
                     ? BALE_FAIL(error, BALE_ERROR_VALUE, "a line of %.400s is too long", path.text)
                     : take_line(self, line, error);
    if (status == BALE_OK && ferror(file))
        status = bale_io_checked(errno, "read", path.text, error);
    fclose(file);
    return status;
}

bale_status bale_aws_profile_read(bale_aws_profile *profile, bale_context *context,
                                  const char *name, bale_error *error) {
    snprintf(profile->name, sizeof profile->name, "%s", name);
    BALE_TRY(
        read_file(&(parser){profile, context, true}, "AWS_CONFIG_FILE", "/.aws/config", error));
    return read_file(&(parser){profile, context, false}, "AWS_SHARED_CREDENTIALS_FILE",
                     "/.aws/credentials", error);
}

static const char *find(const bale_aws_profile *profile, const char *kind, const char *name,
                        const char *key) {
    char start[400];
    snprintf(start, sizeof start, "%s%.256s\n%s\n", kind, name, key);
    for (int64_t i = profile->lines.count - 1; i >= 0; i--)
        if (strncmp(profile->lines.items[i], start, strlen(start)) == 0)
            return profile->lines.items[i] + strlen(start);
    return NULL;
}

const char *bale_aws_setting(const bale_aws_profile *profile, const char *key) {
    return find(profile, "profile", "", key);
}

const char *bale_aws_service_setting(const bale_aws_profile *profile, const char *key) {
    const char *name = bale_aws_setting(profile, "services");
    return name ? find(profile, "services ", name, key) : NULL;
}
