/* What all systems spell alike, but declare in different headers or give different defaults. */
#include "base/os/os.h"

#include "base/util.h"

#include <sys/random.h>
#include <unistd.h>

/* glibc gives a thread what the main one may have. musl gives 128 KiB, and macOS 512. */
int bale_os_start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    pthread_attr_t settings;
    size_t stack = 0;
    int failure = pthread_attr_init(&settings);
    if (failure)
        return failure;
    pthread_attr_getstacksize(&settings, &stack);
    if (stack < BALE_MIB)
        failure = pthread_attr_setstacksize(&settings, 8 * BALE_MIB);
    if (!failure)
        failure = pthread_create(thread, &settings, run, argument);
    pthread_attr_destroy(&settings);
    return failure;
}

int bale_os_random(void *bytes, size_t size) { return bale_outcome(getentropy(bytes, size)); }
