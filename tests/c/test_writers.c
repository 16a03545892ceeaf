/* Several writers and a reader at once. Workers only return whether all went well. */
#include "support.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WRITERS = 4, ROWS = 40, WIDTH = 8 };

static bale_array *common; /* or else each writer opens the file */
static atomic_int writing;

static bale_storage storage_in(const char *path, bool folder) {
    return (bale_storage){
        .chunks = {2, {64, WIDTH}}, .blocks = {2, {16, WIDTH}}, path, true, folder};
}

/* Each commit writes the attribute again, so a file is soon compacted among the commits. */
static bale_array *empty_table(bale_storage storage) {
    uint64_t noise[2048];
    for (size_t i = 0; i < COUNT(noise); i++)
        noise[i] = random_bits();
    bale_array *array;
    OK(bale_zeros(&array, context, BALE_INT32, SHAPE(0, WIDTH), &storage, &error));
    OK(bale_attribute_set(array, "noise", BALE_AS_BYTES, noise, sizeof noise, &error));
    return kept(array);
}

static bool append_row(bale_array *array, int64_t value) {
    bale_array *row;
    const bool done = bale_full(&row, context, BALE_INT32, SHAPE(WIDTH), bale_int(value), NULL,
                                NULL) == BALE_OK &&
                      bale_append(array, row, 0, NULL) == BALE_OK;
    bale_release(row);
    return done;
}

static bool append_rows(int writer) {
    bale_array *array = common ? bale_retain(common) : NULL;
    bool done =
        array || bale_open(&array, context, own_file, &(bale_open_options){true}, NULL) == BALE_OK;
    for (int i = 1; done && i <= ROWS; i++)
        done = append_row(array, writer * ROWS + i);
    bale_release(array);
    return done;
}

/* Each writer's rows are whole and in its order, with none missing. Gives how many there are. */
static int64_t check_rows(bale_array *array) {
    static int32_t values[WRITERS * ROWS][WIDTH];
    int counts[WRITERS] = {0};
    bale_array *now;
    OK(bale_snapshot(&now, array, &error));
    OK(bale_read(values, sizeof values, now, NULL, NULL, &error));
    const int64_t length = bale_length(now);
    bale_release(now);
    sched_yield(); /* the writers need the cores more */
    for (int64_t i = 0; i < length; i++) {
        assert_in_range(values[i][0], 1, WRITERS * ROWS);
        const int writer = (values[i][0] - 1) / ROWS;
        counts[writer]++;
        assert_true(values[i][0] == writer * ROWS + counts[writer] &&
                    values[i][WIDTH - 1] == values[i][0]);
    }
    return length;
}

static void *writer_thread(void *number) {
    const bool done = append_rows(*(int *)number);
    writing--;
    return done ? number : NULL;
}

static void race_threads(bale_array *array) {
    pthread_t threads[WRITERS];
    int numbers[WRITERS] = {0, 1, 2, 3};
    writing = WRITERS;
    for (int i = 0; i < WRITERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, writer_thread, &numbers[i]), 0);
    while (writing)
        check_rows(array);
    for (int i = 0; i < WRITERS; i++) {
        void *done;
        pthread_join(threads[i], &done);
        assert_non_null(done);
    }
    assert_int_equal(check_rows(array), WRITERS * ROWS);
}

TEST(threads_lose_no_append) {
    race_threads(common = empty_table(storage_in(NULL, false)));
    race_threads(common = empty_table(storage_in(own_file, false)));
    common = NULL;
    race_threads(empty_table(storage_in(own_file, false)));
    if (has_folders())
        race_threads(empty_table(storage_in(own_file, true)));
}

TEST(processes_lose_no_append) {
    use_settings((bale_settings){.threads = 1}); /* sanitizers cannot fork with threads */
    for (int folder = 0; folder <= has_folders(); folder++) {
        bale_array *array = common = empty_table(storage_in(own_file, folder));
        for (int i = 0; i < WRITERS; i++)
            if (fork() == 0)
                _exit(!append_rows(i));
        for (int left = WRITERS, status; left > 0; check_rows(array))
            if (waitpid(-1, &status, WNOHANG) > 0 && left--)
                assert_int_equal(status, 0);
        assert_int_equal(check_rows(array), WRITERS * ROWS);
    }
}

/* Each commit adds 1 to all elements and a row of ones, and then tells the parent. */
static void commit_forever(bale_array *array, int pipe) {
    bale_array *one;
    bool well = bale_scalar(&one, context, NULL, bale_int(1), NULL) == BALE_OK;
    while (well)
        well = bale_begin(array, NULL) == BALE_OK &&
               bale_update(array, "add", one, NULL) == BALE_OK && append_row(array, 1) &&
               bale_commit(array, NULL) == BALE_OK && write(pipe, "", 1) == 1;
    _exit(1);
}

static int64_t commits_until_killed(bale_array *array) {
    int ends[2], status;
    char told[256];
    assert_int_equal(pipe(ends), 0);
    const pid_t child = fork();
    if (child == 0)
        commit_forever(array, ends[1]);
    close(ends[1]);
    assert_int_equal(read(ends[0], told, 1), 1);
    usleep((useconds_t)random_below(2000));
    kill(child, SIGKILL);
    assert_true(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    int64_t count = 1;
    for (ssize_t size; (size = read(ends[0], told, sizeof told)) > 0;)
        count += size;
    close(ends[0]);
    return count;
}

TEST(a_killed_writer_leaves_its_last_commit) {
    use_settings((bale_settings){.threads = 1});
    for (int round = 0; round < 2 + 2 * has_folders(); round++) {
        bale_array *array = empty_table(storage_in(own_file, round >= 2));
        for (int kills = 0; kills < 20; kills++) {
            const int64_t before = bale_length(array), told = commits_until_killed(array),
                          length = bale_length(array);
            assert_in_range(length, before + told, before + told + 1);
            OK(bale_check(NULL, array, NULL, NULL, &error));
            assert_true(value_of("a.sum()", array, NULL) ==
                        (double)(length * (length + 1)) * WIDTH / 2);
        }
    }
}

RUN_TESTS(IN_BOTH_FORMATS(processes_lose_no_append),
          IN_BOTH_FORMATS(a_killed_writer_leaves_its_last_commit),
          IN_BOTH_FORMATS(threads_lose_no_append))
