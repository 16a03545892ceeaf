# The one file of C++, which calls two libraries that are only headers. The C compiler's own driver
# compiles it, so a build has one toolchain, and any use of C++'s runtime would fail to link.

add_library(bale_decimal OBJECT src/base/decimal.cc)
target_link_libraries(bale_decimal PRIVATE bale_internal)
set_source_files_properties(src/base/decimal.cc PROPERTIES LANGUAGE C)
get_target_property(options bale_decimal COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "^-W.*-prototypes$")
list(APPEND options -xc++ -std=c++17 -fno-exceptions -fno-rtti
     $<$<C_COMPILER_ID:GNU>:-fno-gnu-unique> # or the static library could not hide their tables
     $<$<C_COMPILER_ID:Clang>:-fno-sanitize=function,vptr>)
set_property(TARGET bale_decimal PROPERTY COMPILE_OPTIONS ${options})
set_property(TARGET bale_decimal PROPERTY C_STANDARD)
