#include "base/decimal.h"

#include <fast_float/fast_float.h>

#if __has_include(<dragonbox/dragonbox.h>)
#include <dragonbox/dragonbox.h>
namespace dragonbox = jkj::dragonbox;
#else
#define FMT_HEADER_ONLY
#include <fmt/format.h>
namespace dragonbox = fmt::detail::dragonbox;
#endif

bale_decimal bale_shortest_double(double value) {
    const auto found = dragonbox::to_decimal(value);
    return {found.significand, found.exponent};
}

bale_decimal bale_shortest_float(float value) {
    const auto found = dragonbox::to_decimal(value);
    return {found.significand, found.exponent};
}

const char *bale_read_decimal(double *value, const char *text, const char *end, char mark) {
    const fast_float::parse_options options(fast_float::chars_format::general, mark);
    return fast_float::from_chars_advanced(text, end, *value, options).ptr;
}
