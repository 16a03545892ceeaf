#include "store/remote/credentials.h"

#include "base/instant.h"
#include "base/json.h"
#include "base/os/os.h"
#include "store/store.h"

#define XXH_INLINE_ALL
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#define SECOND INT64_C(1000000000)

/* In seconds: how long the process may take, as when it waits for a login; how early its keys are
 * renewed; and how long its failure stands, so that the threads that waited do not each try. */
enum { MAX_RUN = 300, EARLY = 300, FAILURE_STANDS = 1 };
enum { MAX_WORDS = 128, MAX_OUTPUT = 32768 };

bale_status bale_credentials_set(bale_credentials *self, const char *key, const char *secret,
                                 const char *token, bale_error *error) {
    if (strpbrk(key, ":\r\n") || (token && strpbrk(token, "\r\n")))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "the access key or the session token has a line end or a stray colon");
    *self->token = '\0';
    if (snprintf(self->pair, sizeof self->pair, "%s:%s", key, secret) >= (int)sizeof self->pair ||
        (token && *token &&
         snprintf(self->token, sizeof self->token, "x-amz-security-token: %s", token) >=
             (int)sizeof self->token))
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the credentials are too long");
    return BALE_OK;
}

/* Quotes and backslashes work as in a shell, and nothing else does. `text` gets the words. */
static bool split(char *words[MAX_WORDS], char *text, const char *at) {
    int count = 0;
    while (*(at += strspn(at, " \t")) && count < MAX_WORDS - 1) {
        char quote = 0;
        for (words[count++] = text; *at && (quote || !strchr(" \t", *at)); at++) {
            if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\", at[1]))))
                *text++ = *++at;
            else if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = (char)(quote ? 0 : *at);
            else
                *text++ = *at;
        }
        if (quote)
            return false;
        *text++ = '\0';
    }
    words[count] = NULL;
    return count && !*at;
}

/* What it says on its standard error may be secret. Helper threads block all signals. */
static int spawn(pid_t *child, char **words, int output) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t settings;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&settings);
    posix_spawnattr_setsigmask(&settings, &none);
    posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETSIGMASK);
    const int failure =
        posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO) ||
                posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ||
                posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0)
            ? ENOMEM
            : posix_spawnp(child, *words, &files, &settings, words, bale_os_environment());
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&settings);
    return failure;
}

/* Reads until the child has ended. One that the program has reaped counts as a success. */
static bale_status collect(char *output, bool *ended, pid_t child, int pipe, bale_context *context,
                           bale_error *error) {
    const int64_t deadline = bale_now() + MAX_RUN * SECOND;
    struct pollfd source = {pipe, POLLIN};
    int outcome = 0;
    for (ssize_t size = 0;;) {
        *ended = *ended || waitpid(child, &outcome, WNOHANG) != 0;
        if (poll(&source, 1, *ended ? 0 : source.fd < 0 ? 1 : 100) > 0) {
            const ssize_t more = read(pipe, output + size, (size_t)(MAX_OUTPUT - 1 - size));
            source.fd = more > 0 ? pipe : -1;
            output[size += more > 0 ? more : 0] = '\0';
            if (size == MAX_OUTPUT - 1)
                return BALE_FAIL(error, BALE_ERROR_VALUE, "it prints too much");
        } else if (*ended) {
            return outcome ? BALE_FAIL(error, BALE_ERROR_IO, "it fails; run it to see why")
                           : BALE_OK;
        }
        if (bale_now() > deadline)
            return BALE_FAIL(error, BALE_ERROR_IO, "it does not end within %d s", MAX_RUN);
        if (!bale_pool_is_helper(context))
            BALE_TRY(bale_context_check_cancel(context, error));
    }
}

static bale_status run(char *output, bale_context *context, const char *command,
                       bale_error *error) {
    char *words[MAX_WORDS], text[BALE_MAX_PATH];
    int ends[2];
    pid_t child = 0;
    if (strlen(command) >= sizeof text || !split(words, text, command))
        return BALE_FAIL(error, BALE_ERROR_VALUE, "it has an open quote, or is too long");
    BALE_TRY(bale_io_checked(bale_os_pipe(ends), "start", *words, error));
    bale_status status = bale_io_checked(spawn(&child, words, ends[1]), "start", *words, error);
    bool ended = status != BALE_OK;
    close(ends[1]);
    if (status == BALE_OK)
        status = collect(output, &ended, child, ends[0], context, error);
    close(ends[0]);
    if (!ended && kill(child, SIGKILL) == 0)
        waitpid(child, NULL, 0);
    return status;
}

typedef struct entry {
    uint64_t command; /* its hash */
    int64_t renewal;  /* when */
    bale_credentials credentials;
    bale_error failure;
} entry;

static bale_status take(entry *self, json_object *answer, bale_error *error) {
    const char *key = bale_json_text(answer, "AccessKeyId"),
               *secret = bale_json_text(answer, "SecretAccessKey"),
               *expiration = bale_json_text(answer, "Expiration");
    if (!key || !secret || json_object_get_int(bale_json_get(answer, "Version")) != 1)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "it must print JSON with Version 1, AccessKeyId and SecretAccessKey");
    bale_period end;
    if (expiration && bale_parse_period(&end, BALE_CALENDAR_STANDARD, expiration, NULL) != BALE_OK)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "its Expiration is not a time of ISO 8601");
    const int64_t now = bale_now(),
                  left = expiration ? bale_clamp(end.start, 0, INT64_MAX / 1000) * 1000 - now : 0;
    if (expiration && left <= 0)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "its credentials have expired");
    self->renewal = expiration ? now + left - bale_min(left / 2, EARLY * SECOND) : INT64_MAX;
    return bale_credentials_set(&self->credentials, key, secret,
                                bale_json_text(answer, "SessionToken"), error);
}

static void renew(entry *self, bale_context *context, const char *command) {
    char output[MAX_OUTPUT] = "";
    json_object *answer = NULL;
    bale_status status = run(output, context, command, &self->failure);
    if (status == BALE_OK &&
        bale_json_parse(&answer, output, strlen(output), 8, BALE_ERROR_VALUE, NULL) != BALE_OK)
        answer = NULL;
    if (status == BALE_OK)
        status = take(self, answer, &self->failure);
    json_object_put(answer);
    self->failure.code = BALE_EXPLAIN(status, &self->failure, "the profile's credential_process");
    if (status != BALE_OK)
        self->renewal = status == BALE_ERROR_CANCELLED ? 0 : bale_now() + FAILURE_STANDS * SECOND;
}

static struct {
    pthread_mutex_t lock;
    entry entries[8];
    unsigned count;
} known = {PTHREAD_MUTEX_INITIALIZER};

/* A thread of the parent may have been in the middle of a renewal. */
static void start_child(void) {
    pthread_mutex_init(&known.lock, NULL);
    for (int i = 0; i < BALE_COUNT(known.entries); i++)
        known.entries[i].command = 0;
}

bale_status bale_credentials_of_process(bale_credentials *credentials, bale_context *context,
                                        const char *command, bale_error *error) {
    const uint64_t hash = XXH3_64bits(command, strlen(command)) | 1;
    entry *found = NULL;
    pthread_mutex_lock(&known.lock);
    if (!known.count)
        pthread_atfork(NULL, NULL, start_child);
    for (int i = 0; i < BALE_COUNT(known.entries); i++)
        found = known.entries[i].command == hash ? &known.entries[i] : found;
    if (!found)
        *(found = &known.entries[known.count++ % BALE_COUNT(known.entries)]) = (entry){hash};
    if (bale_now() >= found->renewal)
        renew(found, context, command);
    const bale_status status = found->failure.code;
    *credentials = found->credentials;
    if (status != BALE_OK && error)
        *error = found->failure;
    pthread_mutex_unlock(&known.lock);
    return status;
}
