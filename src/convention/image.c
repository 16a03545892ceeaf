#include "convention/image.h"

#include "base/util.h"

#include <string.h>

/* The first row of a name has the symbol of OME-TIFF, and the rest other spellings. */
static const struct unit {
    const char *symbol, *name;
    double picometres; /* of a length */
} units[] = {{"Å", "angstrom", 100},
             {"pm", "picometer", 1},
             {"nm", "nanometer", 1e3},
             {"µm", "micrometer", 1e6},
             {"mm", "millimeter", 1e9},
             {"cm", "centimeter", 1e10},
             {"m", "meter", 1e12},
             {"km", "kilometer", 1e15},
             {"in", "inch", 254e8},
             {"fs", "femtosecond"},
             {"ps", "picosecond"},
             {"ns", "nanosecond"},
             {"µs", "microsecond"},
             {"ms", "millisecond"},
             {"s", "second"},
             {"min", "minute"},
             {"h", "hour"},
             {"d", "day"},
             {"um", "micrometer"},
             {"\u03BCm", "micrometer"},
             {"micron", "micrometer"},
             {"microns", "micrometer"},
             {"metre", "meter"},
             {"metres", "meter"},
             {"us", "microsecond"},
             {"msec", "millisecond"},
             {"sec", "second"},
             {"hr", "hour"}};

static const struct unit *find(const char *unit) {
    for (const struct unit *row = units; unit && row < units + BALE_COUNT(units); row++) {
        const size_t length = strlen(row->name);
        if (strncmp(unit, row->name, length) == 0 && (!unit[length] || !strcmp(unit + length, "s")))
            return row;
        if (strcmp(unit, row->symbol) == 0)
            return find(row->name);
    }
    return NULL;
}

const char *bale_unit_name(const char *unit) {
    const struct unit *found = find(unit);
    return found ? found->name : unit;
}

const char *bale_unit_symbol(const char *unit) {
    const struct unit *found = find(unit);
    return found ? found->symbol : NULL;
}

double bale_unit_picometres(const char *unit) {
    const struct unit *found = find(unit);
    return found ? found->picometres : 0;
}
