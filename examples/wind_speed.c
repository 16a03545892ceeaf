/* Compresses two wind components into files, and computes the mean wind speed from those.
 *
 * usage: wind_speed U.npy V.npy FOLDER */
#include <bale/bale.h>
#include <stdio.h>
#include <time.h>

static double milliseconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

/* Gives `wind` the array in a new compressed file, which is named after it. */
static bale_status compress(bale_operand *wind, bale_context *context, const char *source,
                            const char *folder, bale_error *error) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.bale", folder, wind->name);
    const bale_storage storage = {.path = path, .overwrite = true};
    bale_array *plain;
    bale_status status = bale_open(&plain, context, source, NULL, error);
    if (status == BALE_OK)
        status = bale_compute(&wind->array, plain, &storage, error);
    bale_release(plain);
    if (status == BALE_OK) {
        bale_info info;
        bale_describe(&info, wind->array);
        printf("%s: %lld values, compression ratio %.2f\n", path, (long long)bale_size(wind->array),
               (double)bale_nbytes(wind->array) / (double)info.stored_bytes);
    }
    return status;
}

/* The expression is lazy. Asking for its value decodes, computes and sums in one pass. */
static bale_status print_mean_speed(bale_context *context, const bale_operand winds[2],
                                    bale_error *error) {
    const double start = milliseconds();
    bale_array *speed;
    bale_number mean;
    bale_status status = bale_evaluate(&speed, context, "mean(sqrt(u*u + v*v))", winds, 2, error);
    if (status == BALE_OK)
        status = bale_item(&mean, speed, NULL, error);
    if (status == BALE_OK)
        printf("mean wind speed: %.4f m/s, computed from the compressed files in %.2f ms\n",
               bale_number_value(mean), milliseconds() - start);
    bale_release(speed);
    return status;
}

int main(int count, char **arguments) {
    if (count != 4) {
        fputs("usage: wind_speed U.npy V.npy FOLDER\n", stderr);
        return 2;
    }
    bale_error error;
    bale_context *context;
    bale_operand winds[] = {{"u", NULL}, {"v", NULL}};
    bale_status status = bale_context_new(&context, NULL, &error);
    for (int i = 0; status == BALE_OK && i < 2; i++)
        status = compress(&winds[i], context, arguments[1 + i], arguments[3], &error);
    if (status == BALE_OK)
        status = print_mean_speed(context, winds, &error);
    if (status != BALE_OK)
        fprintf(stderr, "%s\n", error.message);
    bale_release(winds[0].array);
    bale_release(winds[1].array);
    bale_context_release(context);
    return status != BALE_OK;
}
