/* The `bale` program: picks a command, and turns its outcome into a message and an exit status. */
#include "cli.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
    const char *name, *arguments, *summary;
    int fewest, most;
    unsigned options;
    bale_status (*check)(const call *self, bale_error *error);
    bale_status (*run)(const call *self, bale_error *error);
} commands[] = {
    {"convert", "SOURCE TARGET", "Copy an array or a group to another format or storage", 2, 2,
     TAKES_WORK | TAKES_DTYPE | TAKES_STORAGE | TAKES_OPENING | TAKES_GROUP, NULL, run_convert},
    {"eval", "EXPRESSION [NAME=FILE | NAME=NUMBER]...",
     "Compute an expression in NumPy's or xarray's spelling; print it or save it", 1, INT_MAX,
     TAKES_WORK | TAKES_DTYPE | TAKES_STORAGE | TAKES_OUTPUT | TAKES_JSON | TAKES_OPENING |
         TAKES_FUNCTIONS,
     check_eval, run_eval},
    {"plot", "FILE | EXPRESSION NAME=FILE...",
     "Draw 1 or 2 dimensions, on the terminal or as a PNG", 1, INT_MAX,
     TAKES_WORK | TAKES_OUTPUT | TAKES_OPENING | TAKES_PICTURE | TAKES_FUNCTIONS, check_plot,
     run_plot},
    {"info", "FILE", "Show an array's shape, labels and storage, or a group's members", 1, 1,
     TAKES_JSON | TAKES_OPENING, NULL, run_info},
    {"check", "FILE", "Verify every block, and list the damage", 1, 1, TAKES_JSON | TAKES_OPENING,
     NULL, run_check},
    {"compact", "FILE", "Give back the space of replaced chunks", 1, 1, 0, NULL, run_compact},
    {"tag", "FILE NAME", "Keep the latest commit of a .bale file readable under a name", 2, 2,
     TAKES_DELETE, NULL, run_tag},
    {"log", "FILE", "List the latest commit of a .bale file, and those with tags", 1, 1,
     TAKES_JSON | TAKES_OPENING, NULL, run_log},
};

enum { COMMAND_COUNT = sizeof commands / sizeof commands[0] };

bale_status fail(bale_error *error, bale_status code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return error->code = code;
}

static void print_overview(FILE *to) {
    fputs("bale computes on arrays that stay compressed. It reads .bale, Blosc2, Zarr, NetCDF, "
          "HDF5,\n"
          "TIFF, NumPy, safetensors, raw and CSV files, from disk, HTTP or S3. FILE::NAME is a "
          "member\n"
          "of a group.\n\n"
          "usage: bale COMMAND [ARGUMENTS] [OPTIONS]\n\n",
          to);
    for (int i = 0; i < COMMAND_COUNT; i++)
        fprintf(to, "  %-9s%s\n", commands[i].name, commands[i].summary);
    fputs("\n  bale convert winds.nc winds.bale\n"
          "  bale eval 'mean(sqrt(u*u + v*v), axis=0)' u=u.bale v=v.bale -o speed.npy\n"
          "  bale eval 'lo = t.min(\"time\"); hi = t.max(\"time\")' 't=era/*.nc::t2m' -o range.nc\n"
          "  bale plot 'u[0]' u=winds.nc::UWND -o u.png\n\n"
          "`bale COMMAND --help` lists a command's options.\n",
          to);
}

static int run(const struct command *command, char **words, int count) {
    bale_error error;
    call self;
    const unsigned options = command->options | TAKES_HELP;
    bale_status status = parse_options(&self, options, words, count, &error);
    if (status == BALE_OK && self.help) {
        printf("%s.\n\nusage: bale %s %s [OPTIONS]\n\n", command->summary, command->name,
               command->arguments);
        print_options(options);
        return EXIT_SUCCESS;
    }
    if (status == BALE_OK && (self.count < command->fewest || self.count > command->most))
        status = fail(&error, BALE_ERROR_VALUE, "too %s arguments%s",
                      self.count < command->fewest ? "few" : "many",
                      self.count > command->most && options & TAKES_OPENING
                          ? "; put a pattern of files in quotes"
                          : "");
    if (status == BALE_OK && command->check)
        status = command->check(&self, &error);
    if (status != BALE_OK) {
        fprintf(stderr, "bale: %s\nusage: bale %s %s [OPTIONS]\n", error.message, command->name,
                command->arguments);
        return EXIT_USAGE;
    }

    begin_watch(&self.settings);
    status =
        bale_context_new(&self.context, &(bale_context_options){.settings = self.settings}, &error);
    if (status == BALE_OK)
        status = command->run(&self, &error);
    bale_context_release(self.context);
    end_watch();
    if (status != BALE_OK) {
        fputs("bale: ", stderr);
        print_text(stderr, error.message, false);
        fputc('\n', stderr);
    }
    return status == BALE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int dispatch(int count, char **words) {
    const char *name = count > 1 ? words[1] : "";
    for (int i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(name, commands[i].name) == 0)
            return run(&commands[i], words + 2, count - 2);
    if (strcmp(name, "--version") == 0) {
        printf("bale %s\n", bale_version());
    } else if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 ||
               strcmp(name, "help") == 0) {
        print_overview(stdout);
    } else {
        if (count > 1)
            fprintf(stderr, "bale: unknown command '%s'\n\n", name);
        print_overview(stderr);
        return EXIT_USAGE;
    }
    return EXIT_SUCCESS;
}

int main(int count, char **words) {
    const int status = dispatch(count, words);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fprintf(stderr, "bale: write to standard output: %s\n", strerror(errno));
    return EXIT_FAILURE;
}
