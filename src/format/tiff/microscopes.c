/* Both kinds of file are always little-endian. */
#include "format/tiff/microscopes.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/unicode.h"
#include "convention/image.h"
#include "format/tiff/axes.h"

#include <math.h>

/* The sort of scan tells which axes run from page to page, and which lie within one. */
static bale_status read_lsm(bale_tiff_axes *axes, json_object *attributes,
                            bale_tiff_directory *directory, const bale_tiff_entry *entry,
                            const bale_tiff_page *page, bale_error *error) {
    enum { SLICES = 16, TIMES = 24, VOXEL = 40, SCAN = 88, POSITIONS = 264, TILES = 268 };
    enum { WITH_SLICES = 1 | 1 << 6 | 1 << 7, WITH_TIMES = 3 << 3 | 3 << 6 | 1 << 9 };
    static const char *const names[] = {"VoxelSizeX", "VoxelSizeY", "VoxelSizeZ"};
    uint8_t info[TILES + 4] = {0};
    BALE_TRY(
        bale_tiff_read(directory, info, bale_min(entry->size, sizeof info), entry->offset, error));
    const unsigned scan = info[SCAN] & 15;
    const int64_t lengths[] = {bale_load_i32(info + TILES), bale_load_i32(info + POSITIONS),
                               WITH_TIMES >> scan & 1 ? bale_load_i32(info + TIMES) : 1,
                               WITH_SLICES >> scan & 1 ? bale_load_i32(info + SLICES) : 1};
    *axes = bale_tiff_named_axes("MPTZ", lengths, page);
    if (scan != 0 && scan != 3 && scan != 6)
        *axes->names = '\0';
    bool valid = true;
    for (size_t i = 0; i < 3; i++)
        bale_json_set(attributes, names[i],
                      bale_json_number((bale_number){BALE_NUMBER_FLOAT,
                                                     .u = bale_load_le(info + VOXEL + 8 * i, 8)}),
                      &valid);
    return bale_allocated(valid, error);
}

/* The tag has pairs of a number and an offset. That leads to a fraction, or to a length and text.
 */
static bale_status read_calibration(json_object *attributes, bale_tiff_directory *directory,
                                    const bale_tiff_entry *entry, bale_error *error) {
    enum { FIRST = 4, UNITS = 6, MAX_PAIRS = 256 };
    static const char *const names[] = {"XCalibration", "YCalibration", "CalibrationUnits"};
    bool valid = true;
    for (int64_t i = 0; entry && i < bale_min(entry->count / 2, MAX_PAIRS); i++) {
        uint64_t id, offset;
        char bytes[64] = "";
        BALE_TRY(bale_tiff_integer(&id, directory, entry, 2 * i, error));
        BALE_TRY(bale_tiff_integer(&offset, directory, entry, 2 * i + 1, error));
        const int64_t size = bale_min(directory->file->state.size - (int64_t)offset, sizeof bytes);
        if (id < FIRST || id > UNITS || size < 8)
            continue;
        BALE_TRY(bale_tiff_read(directory, bytes, size, (int64_t)offset, error));
        const int64_t first = (int64_t)bale_load_le(bytes, 4),
                      second = (int64_t)bale_load_le(bytes + 4, 4);
        bale_json_set(
            attributes, names[id - FIRST],
            id == UNITS ? bale_json_string(bytes + 4, (size_t)bale_min(first, sizeof bytes - 4))
                        : bale_json_number(bale_float(second ? (double)first / (double)second : 0)),
            &valid);
    }
    return bale_allocated(valid, error);
}

/* ImageJ spells other characters than ASCII as "\u00B5". */
static json_object *imagej_unit(const char *text) {
    char unit[128] = "";
    for (size_t size = 0; *text && *text != '\n' && size + 5 < sizeof unit;) {
        uint32_t code = (uint8_t)*text++, bytes = code;
        bale_int128 escaped;
        size_t length = 1;
        if (code == '\\' && *text == 'u' &&
            bale_parse_digits(&escaped, text + 1, text + strnlen(text, 5), 16) == text + 5) {
            length = bale_spell_character(&bytes, (uint32_t)escaped, BALE_UTF8);
            text += 5;
        }
        memcpy(unit + size, &bytes, length);
        size += length;
    }
    const char *usual = !strcmp(unit, "micron") || !strcmp(unit, "um") ? "µm"
                        : !strcmp(unit, "sec")                         ? "s"
                                                                       : unit;
    return bale_json_string(usual, strlen(usual));
}

static const char *imagej_value(const char *description, const char *key) {
    const char *found = strstr(description, key);
    return found ? found + strlen(key) : NULL;
}

bale_status bale_tiff_read_imagej_steps(json_object *attributes, const char *description,
                                        bale_error *error) {
    static const char *const steps[] = {"XResolution", "YResolution", "\nspacing=", "\nfinterval="},
                             *const units[] = {"\nunit=", "\nyunit=", "\nzunit=", "\ntunit="};
    bool valid = true;
    for (int i = 0; i < 4; i++) {
        const char *unit = imagej_value(description, units[i]),
                   *given = imagej_value(description, steps[i]);
        const double step = i < 2 ? 1 / json_object_get_double(bale_json_get(attributes, steps[i]))
                            : given ? bale_parse_double(given, &given)
                                    : 0;
        unit = unit ? unit : i == 3 ? "s" : imagej_value(description, *units);
        if (!unit || strncmp(unit, "pixel", 5) == 0 || !isnormal(step) || step < 0)
            continue;
        char name[32] = "";
        bale_text_append(name, sizeof name, "%s", bale_step_attribute("XYZT"[i]));
        const double power = pow(10, 12 - ceil(log10(step))); /* undoes the rounding of 1 / x */
        bale_json_set(attributes, name,
                      bale_json_number(bale_float(i < 2 ? round(step * power) / power : step)),
                      &valid);
        bale_text_append(name, sizeof name, "Unit");
        bale_json_set(attributes, name, imagej_unit(unit), &valid);
    }
    return bale_allocated(valid, error);
}

bale_status bale_tiff_read_microscope(bale_tiff_axes *axes, json_object *attributes,
                                      bale_tiff_directory *directory, const bale_tiff_page *page,
                                      bale_error *error) {
    const bale_tiff_entry *lsm = bale_tiff_find(directory, BALE_TIFF_LSM_INFO),
                          *planes = bale_tiff_find(directory, BALE_TIFF_UIC2);
    if (lsm && !lsm->is_inline)
        return read_lsm(axes, attributes, directory, lsm, page, error);
    if (!planes)
        return BALE_OK;
    const int64_t count = planes->count / 6;
    *axes = (bale_tiff_axes){{count > 1, {count}}, .described = true};
    return read_calibration(attributes, directory, bale_tiff_find(directory, BALE_TIFF_UIC1),
                            error);
}
