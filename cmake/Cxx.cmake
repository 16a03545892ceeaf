# The two files of C++, which call libraries that are only headers. The C compiler's own driver
# compiles them, so a build has one toolchain. Sets BALE_CXX_OBJECTS.

# bale_add_cxx(TARGET SOURCE OPTION...)
macro(bale_add_cxx target source)
  add_library(${target} OBJECT ${source})
  target_link_libraries(${target} PRIVATE bale_internal)
  set_source_files_properties(${source} PROPERTIES LANGUAGE C)
  get_target_property(options ${target} COMPILE_OPTIONS)
  list(FILTER options EXCLUDE REGEX "^-W.*-prototypes$")
  list(APPEND options -xc++ ${ARGN}
       $<$<C_COMPILER_ID:GNU>:-fno-gnu-unique> # or the static library could not hide their tables
       $<$<C_COMPILER_ID:Clang>:-fno-sanitize=function,vptr>)
  set_property(TARGET ${target} PROPERTY COMPILE_OPTIONS ${options})
  set_property(TARGET ${target} PROPERTY C_STANDARD)
  list(APPEND BALE_CXX_OBJECTS $<TARGET_OBJECTS:${target}>)
endmacro()

bale_add_cxx(bale_decimal src/base/decimal.cc -std=c++17 -fno-exceptions -fno-rtti)

# Before C++17 pocketfft allocates by `malloc`, which transform.cc replaces. Optimizing it further
# only takes time.
set(fft_options -std=c++14 -idirafter${BALE_POCKETFFT_INCLUDE} -O2)
if(BALE_SANITIZE)
  list(APPEND fft_options -O0)
endif()
bale_add_cxx(bale_fft_scalar src/ops/fft/transform.cc ${fft_options} -DKERNELS=bale_fft_scalar)
if(BALE_X86)
  bale_add_cxx(bale_fft_avx2 src/ops/fft/transform.cc ${fft_options} -DKERNELS=bale_fft_avx2 -mavx2)
endif()
