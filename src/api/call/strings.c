/* The functions of numpy.strings. */
#include "api/call/call.h"
#include "graph/text.h"
#include "ops/barrier.h"
#include "ops/reduce/statistics.h"

static bale_array *str_len(bale_invocation *call) {
    return bale_build_string_lengths(call->in, bale_get_array(call, NULL));
}

/* The variant is the kind of search. */
static bale_array *search(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL),
               *part = bale_as_array(in, &call->parameters[1], false),
               *start = bale_get_operand(call, "start"), *end = bale_get_operand(call, "end");
    return bale_build_string_search(in, (bale_search)call->entry->variant, array, part,
                                    start ? start : bale_build_number(in, bale_int(0)),
                                    end ? end : bale_build_number(in, bale_int(INT64_MAX)));
}

static bale_charset get_charset(bale_invocation *call) {
    static const char *const names[] = {"ascii", "latin-1", "utf-8", "latin1", "utf8"};
    static const bale_charset charsets[] = {BALE_ASCII, BALE_LATIN1, BALE_UTF8, BALE_LATIN1,
                                            BALE_UTF8};
    return bale_is_given(call, "encoding")
               ? charsets[bale_get_choice(call, "encoding", names, BALE_COUNT(names))]
               : BALE_UTF8;
}

/* As in NumPy, the width is that of the longest result. */
static bale_array *encode(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    const bale_charset charset = get_charset(call);
    if (array->dtype->kind == 'S')
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "the array has bytes already");
    bale_array *sizes = bale_build_string_sizes(in, array, charset);
    int64_t longest = 0;
    if (bale_array_size(sizes))
        bale_build_read(in, &longest, bale_build_reduced(in, "max", sizes, ~0U));
    return bale_build_recoded(in, array, bale_build_string_dtype(in, 'S', longest), charset);
}

static bale_array *decode(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    const bale_charset charset = get_charset(call);
    const bale_dtype *dtype = array->dtype;
    if (dtype->kind != 'S')
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "it takes bytes, and not %.200s", dtype->name);
    return BALE_STEP(in, bale_recoded_dtype(&dtype, 'U', dtype, in->error))
               ? bale_build_recoded(in, array, dtype, charset)
               : array;
}

#define SEARCH(name, part, summary, how)                                                           \
    {                                                                                              \
        {"strings." name, "a, " part ", start=0, end=None", summary}, BALE_ALL_KINDS(DENSIFY),     \
            search, BALE_SEARCH_##how, .labels = BALE_LABELS_ELEMENTWISE                           \
    }

const bale_entry bale_string_entries[] = {
    {{"strings.str_len", "x, /", "The number of characters in each string."},
     BALE_ALL_KINDS(DENSIFY),
     str_len,
     .labels = BALE_LABELS_SAME_AXES},
    SEARCH("find", "sub", "Where `sub` first is in each string, or -1.", FIRST),
    SEARCH("rfind", "sub", "Where `sub` last is in each string, or -1.", LAST),
    SEARCH("count", "sub", "How often `sub` is in each string, without overlaps.", COUNT),
    SEARCH("startswith", "prefix", "Whether each string starts with `prefix`.", START),
    SEARCH("endswith", "suffix", "Whether each string ends with `suffix`.", END),
    {{"strings.encode", "a, encoding=None",
      "Text as bytes in 'utf-8', 'ascii' or 'latin-1'. It measures the strings now."},
     BALE_ALL_KINDS(DENSIFY),
     encode,
     .labels = BALE_LABELS_SAME_AXES},
    {{"strings.decode", "a, encoding=None", "Bytes in 'utf-8', 'ascii' or 'latin-1' as text."},
     BALE_ALL_KINDS(DENSIFY),
     decode,
     .labels = BALE_LABELS_SAME_AXES},
    {{NULL}}};
