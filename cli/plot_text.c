/* A figure in characters: in colour on a terminal, unless NO_COLOR is set, and otherwise in ASCII.
 */
#include "plot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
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

/* Such as "lat [degrees_north] 90 to -90". */
static void print_axis(const char *lead, const figure_axis *self) {
    char room[MAX_LABEL];
    fputs(lead, stdout);
    print_text(stdout, self->title, false);
    for (int last = 0; last < 2; last++) {
        fputs(last ? " to " : *self->title ? " " : "", stdout);
        print_text(stdout, end_of(room, self, last), false);
    }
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
    if (*self->axes[0].title || *self->axes[1].title) {
        print_axis("down: ", &self->axes[0]);
        print_axis("; across: ", &self->axes[1]);
        putchar('\n');
    }
}

/* The two ends, and between them the title. */
static void print_columns(const figure_axis *self, int64_t width) {
    char rooms[2][MAX_LABEL];
    const char *texts[] = {end_of(rooms[0], self, false), self->title,
                           end_of(rooms[1], self, true)};
    const int64_t spare = width - (int64_t)(strlen(texts[0]) + strlen(texts[1]) + strlen(texts[2])),
                  gaps[] = {14, *self->title ? spare / 2 : 0,
                            spare - (*self->title ? spare / 2 : 0)};
    for (int i = 0; i < 3; i++) {
        printf("%*s", gaps[i] > 0 ? (int)gaps[i] : !!*texts[i], "");
        print_text(stdout, texts[i], false);
    }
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
    print_columns(&self->axes[1], width);
}

void print_figure(const figure *self, int64_t width, int64_t height) {
    print_text(stdout, self->title, false);
    fputs(*self->title ? "\n" : "", stdout);
    (self->curve ? print_curve : print_image)(self, width, height);
}
