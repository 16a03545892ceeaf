/* A figure in characters: in colour on a terminal, unless NO_COLOR is set, and otherwise in ASCII.
 */
#include "plot.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* A character is two pixels, one above the other. */
static void print_cell(double upper, double lower, bool coloured) {
    static const char ramp[] = ".:-=+*#%@";
    const colour top = colour_at(upper), bottom = colour_at(lower);
    const double mean = isnan(upper) ? lower : isnan(lower) ? upper : (upper + lower) / 2;
    if (coloured)
        printf("\033[38;2;%d;%d;%d;48;2;%d;%d;%dm▀", top.red, top.green, top.blue, bottom.red,
               bottom.green, bottom.blue);
    else
        putchar(isnan(mean) ? ' ' : ramp[lround(mean * (sizeof ramp - 2))]);
}

static void print_image(const figure *self, int64_t width, int64_t height) {
    enum { SCALE = 27 };
    const char *plain = getenv("NO_COLOR");
    const bool coloured = isatty(STDOUT_FILENO) && !(plain && *plain);
    height += height % 2;
    for (int64_t y = 0; y < height; y += 2) {
        for (int64_t x = 0; x < width; x++)
            print_cell(shade_at(self, x, y, width, height), shade_at(self, x, y + 1, width, height),
                       coloured);
        puts(coloured ? "\033[0m" : "");
    }
    printf("%.6g ", self->low);
    for (int i = 0; i < SCALE; i++)
        print_cell(i / (SCALE - 1.0), i / (SCALE - 1.0), coloured);
    printf("%s %.6g   ", coloured ? "\033[0m" : "", self->high);
    print_lengths(2, self->length, false);
    putchar('\n');
}

static void print_curve(const figure *self, int64_t width, int64_t height) {
    for (int64_t y = height - 1; y >= 0; y--) {
        if (y == 0 || y == height - 1)
            printf("%12.6g |", y ? self->high : self->low);
        else
            printf("%14s", "|");
        for (int64_t x = 0; x < width; x++) {
            double low, high;
            const bool drawn = curve_at(&low, &high, self, x, width) &&
                               lround(low * (double)(height - 1)) <= y &&
                               y <= lround(high * (double)(height - 1));
            putchar(drawn ? '*' : ' ');
        }
        putchar('\n');
    }
    printf("%15s%*lld\n", "0", (int)width - 1, (long long)self->length[1] - 1);
}

void print_figure(const figure *self, int64_t width, int64_t height) {
    (self->curve ? print_curve : print_image)(self, width, height);
}
