/* The XML that makes a stack an OME-TIFF. ome.c reads it. */
#include "format/tiff/writer.h"

#include "base/memory.h"
#include "base/number_text.h"
#include "convention/image.h"
#include "format/tiff/xml.h"

#include <stdlib.h>

static long long length_of(const bale_tiff_writer *self, char dim) {
    for (int axis = 0; axis < self->values->shape.ndim; axis++)
        if (*bale_tiff_dim(self, axis) == dim)
            return self->values->shape.length[axis];
    return 1;
}

/* OME has a fixed list of units, with one for lengths that have none of the others. */
static void put_step(FILE *xml, const bale_tiff_writer *self, char dim) {
    char name[32] = "", digits[BALE_MAX_NUMBER_TEXT];
    const double step = bale_tiff_step(self, dim);
    bale_text_append(name, sizeof name, "%sUnit", bale_step_attribute(dim));
    const char *given = bale_json_text(self->attributes, name),
               *unit = given        ? bale_unit_symbol(given)
                       : dim == 'T' ? "s"
                                    : "µm";
    bale_number_to_text(digits, BALE_FLOAT64, &step);
    if (step > 0 && (unit || dim != 'T'))
        fprintf(xml, " %s=\"%s\" %s=\"%s\"", bale_step_attribute(dim), digits, name,
                unit ? unit : "reference frame");
}

static void put_pixels(FILE *xml, const bale_tiff_writer *self) {
    const bale_dtype *dtype = self->values->dtype;
    const long long channels = length_of(self, 'C'), samples = self->samples;
    json_object *names = bale_json_get(self->attributes, BALE_CHANNEL_NAMES);
    fprintf(xml,
            "<Pixels ID=\"Pixels:0\" DimensionOrder=\"XYCZT\" Type=\"%s\" SizeX=\"%lld\" "
            "SizeY=\"%lld\" SizeC=\"%lld\" SizeZ=\"%lld\" SizeT=\"%lld\" Interleaved=\"%s\"",
            dtype == BALE_FLOAT32   ? "float"
            : dtype == BALE_FLOAT64 ? "double"
                                    : dtype->name,
            length_of(self, 'X'), length_of(self, 'Y'), channels * samples, length_of(self, 'Z'),
            length_of(self, 'T'), samples > 1 ? "true" : "false");
    for (const char *dim = "XYZT"; *dim; dim++)
        put_step(xml, self, *dim);
    fputc('>', xml);
    for (long long i = 0; i < channels; i++) {
        fprintf(xml, "<Channel ID=\"Channel:0:%lld\" SamplesPerPixel=\"%lld", i, samples);
        if (bale_json_length(names) == channels) {
            fputs("\" Name=\"", xml);
            bale_xml_escape(
                xml, json_object_get_string(json_object_array_get_idx(names, (size_t)i)), false);
        }
        fputs("\"/>", xml);
    }
    fprintf(xml, "<TiffData IFD=\"0\" PlaneCount=\"%lld\"/></Pixels>",
            channels * length_of(self, 'Z') * length_of(self, 'T'));
}

void bale_tiff_describe_as_ome(bale_tiff_writer *self) {
    bale_builder *in = self->in;
    char *text = NULL;
    size_t size = 0;
    FILE *xml = open_memstream(&text, &size);
    if (!BALE_STEP(in, bale_allocated(xml, in->error)))
        return;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?><OME "
          "xmlns=\"http://www.openmicroscopy.org/Schemas/OME/2016-06\"><Image ID=\"Image:0\">",
          xml);
    put_pixels(xml, self);
    fputs("</Image></OME>", xml);
    const bool written = !ferror(xml);
    bale_build_note(in, bale_allocated(fclose(xml) == 0 && written, in->error));
    char *kept = bale_build_memory(in, (int64_t)size + 1, 1);
    if (kept)
        bale_tiff_put_text(&self->tags, TIFFTAG_IMAGEDESCRIPTION, memcpy(kept, text, size));
    free(text);
}
