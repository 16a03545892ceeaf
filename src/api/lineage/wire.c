#include "api/lineage/wire.h"

#include "base/memory.h"

void bale_wire_put(bale_wire *wire, const void *bytes, int64_t size) {
    const int64_t end = wire->size + size;
    if (end > (int64_t)sizeof wire->first) {
        const bool moves = !wire->heap;
        if (!BALE_STEP(wire->in, bale_grow(&wire->heap, wire->in->context, end, wire->in->error)))
            return;
        if (moves)
            memcpy(wire->heap, wire->first, (size_t)wire->size);
    }
    memcpy(bale_wire_data(wire) + wire->size, bytes, (size_t)size);
    wire->size = end;
}

void bale_wire_put_tag(bale_wire *wire, int tag) {
    bale_wire_put(wire, &(uint8_t){(uint8_t)tag}, 1);
}

void bale_wire_put_word(bale_wire *wire, int64_t word) { bale_wire_put(wire, &word, sizeof word); }

void bale_wire_put_blob(bale_wire *wire, const void *bytes, int64_t size) {
    bale_wire_put_word(wire, size);
    bale_wire_put(wire, bytes, size);
    bale_wire_put_tag(wire, '\0');
}

void bale_wire_put_text(bale_wire *wire, const char *text) {
    bale_wire_put_blob(wire, text, (int64_t)strlen(text));
}

void bale_wire_put_number(bale_wire *wire, bale_number number) {
    bale_wire_put_tag(wire, (int)number.type);
    bale_wire_put_word(wire, number.i);
    if (number.type == BALE_NUMBER_COMPLEX)
        bale_wire_put(wire, &number.imaginary, sizeof number.imaginary);
}

void bale_wire_put_shape(bale_wire *wire, const bale_extents *shape) {
    bale_wire_put_tag(wire, shape->ndim);
    bale_wire_put(wire, shape->length, shape->ndim * (int64_t)sizeof *shape->length);
}

bool bale_expect_valid(bale_builder *in, bool valid) {
    if (!valid)
        BALE_REFUSE(in, BALE_ERROR_CORRUPT, "deserialize: the bytes are damaged");
    return valid && bale_build_ok(in);
}

const uint8_t *bale_scan_bytes(bale_scanner *from, int64_t size) {
    if (!bale_expect_valid(from->in, size >= 0 && size <= from->left))
        return NULL;
    from->next += size;
    from->left -= size;
    return from->next - size;
}

int bale_scan_tag(bale_scanner *from) {
    const uint8_t *byte = bale_scan_bytes(from, 1);
    return byte ? *byte : 0;
}

int64_t bale_scan_word(bale_scanner *from) {
    const uint8_t *bytes = bale_scan_bytes(from, sizeof(int64_t));
    return bytes ? (int64_t)bale_load_le(bytes, sizeof(int64_t)) : 0;
}

int64_t bale_scan_count(bale_scanner *from) {
    const int64_t count = bale_scan_word(from);
    return bale_expect_valid(from->in, count >= 0 && count <= from->left) ? count : 0;
}

const char *bale_scan_text(int64_t *size, bale_scanner *from) {
    const int64_t length = bale_scan_count(from);
    const uint8_t *text = bale_scan_bytes(from, length + 1);
    const bool valid = bale_expect_valid(from->in, text && text[length] == '\0');
    if (size)
        *size = valid ? length : 0;
    return valid ? (const char *)text : "";
}

bale_number bale_scan_number(bale_scanner *from) {
    const int type = bale_scan_tag(from);
    bale_number number = {(bale_number_type)type, {bale_scan_word(from)}};
    if (type == BALE_NUMBER_COMPLEX)
        memcpy(&number.imaginary, &(int64_t){bale_scan_word(from)}, sizeof number.imaginary);
    const bool valid = type <= BALE_NUMBER_COMPLEX && (type != BALE_NUMBER_BOOL || number.u <= 1);
    return bale_expect_valid(from->in, valid) ? number : bale_int(0);
}

bale_extents bale_scan_shape(bale_scanner *from) {
    const int ndim = bale_scan_tag(from);
    bale_extents shape = {bale_expect_valid(from->in, ndim <= BALE_MAX_DIMS) ? ndim : 0};
    for (int axis = 0; axis < shape.ndim; axis++)
        shape.length[axis] = bale_scan_word(from);
    return shape;
}
