# Finds the libraries that bale needs. Sets BALE_LIBRARIES, BALE_X86, BALE_LEFT_OUT (the folders of
# the optional parts that are not built), and the target bale_internal, which has
# what the library's own sources are compiled with.

# bale_find(DEBIAN_PACKAGE HEADER [LIBRARY_NAME...])
macro(bale_find package header)
  find_path(${package}_INCLUDE ${header} PATH_SUFFIXES dragonbox-1.1.3)
  list(APPEND includes ${${package}_INCLUDE})
  if(${ARGC} GREATER 2)
    find_library(${package}_LIBRARY NAMES ${ARGN})
    list(APPEND BALE_SYSTEM_LIBRARIES ${${package}_LIBRARY})
  endif()
  if(NOT ${package}_INCLUDE)
    list(APPEND missing ${package})
  endif()
endmacro()

# bale_find_loaded(NAME DEBIAN_PACKAGE HEADER WORD LIBRARY_NAME...)
# A library that is not linked, but loaded on first use by the name in BALE_<NAME>_LIBRARY. It is
# new enough if its header has the word.
macro(bale_find_loaded name package header word)
  find_path(${package}_INCLUDE ${header} PATH_SUFFIXES hdf5/serial)
  find_library(${package}_LIBRARY NAMES ${ARGN})
  set(lines "")
  if(${package}_INCLUDE AND ${package}_LIBRARY)
    file(STRINGS ${${package}_INCLUDE}/${header} lines REGEX ${word})
  endif()
  if(NOT lines STREQUAL "")
    execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${${package}_LIBRARY} OUTPUT_VARIABLE facts
                    COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "SONAME +([^\n]+)" facts "${facts}")
    set(file ${CMAKE_MATCH_1})
    if(BALE_VENDOR)
      # auditwheel vendors and renames what is linked, so an empty library leads to it.
      file(CONFIGURE OUTPUT generated/empty.c CONTENT "typedef int nothing;\n")
      add_library(bale_${name} MODULE ${PROJECT_BINARY_DIR}/generated/empty.c)
      target_link_libraries(bale_${name} PRIVATE -Wl,--no-as-needed ${${package}_LIBRARY})
      list(APPEND BALE_VENDORED bale_${name})
      set(file libbale_${name}.so)
    endif()
    list(APPEND definitions BALE_${name}_LIBRARY="${file}")
    list(APPEND includes ${${package}_INCLUDE})
  else()
    list(APPEND missing ${package})
  endif()
endmacro()

# bale_part(NAME FOLDER), after looking for its libraries. BALE_<NAME> is AUTO, ON or OFF.
macro(bale_part name folder)
  set(BALE_${name} AUTO CACHE STRING "Build ${folder}: ON, OFF, or AUTO if its libraries are found")
  if(missing AND BALE_${name} AND NOT BALE_${name} STREQUAL "AUTO")
    message(FATAL_ERROR "BALE_${name} needs packages that are missing: ${missing}")
  elseif(missing OR NOT BALE_${name})
    list(APPEND BALE_LEFT_OUT ${folder})
  else()
    list(APPEND definitions BALE_HAVE_${name})
  endif()
  set(missing "")
endmacro()

# bale_find_wheel(VARIABLE MODULE): the folder of a Python package, unless the variable is set.
macro(bale_find_wheel variable module)
  if(NOT ${variable})
    find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
    execute_process(
      COMMAND ${Python_EXECUTABLE} -c
              "import importlib.util as u; print(u.find_spec('${module}').submodule_search_locations[0])"
      OUTPUT_VARIABLE ${variable} OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
endmacro()

find_package(Threads REQUIRED)

bale_find_loaded(CURL libcurl4-openssl-dev curl/curl.h CURLOPT_PROTOCOLS_STR curl)
bale_find_loaded(EXPAT libexpat1-dev expat.h XML_Parse expat)
bale_part(REMOTE src/store/remote)
bale_find_loaded(NETCDF libnetcdf-dev netcdf.h NC_FORMAT_CDF5 netcdf)
bale_find_loaded(HDF5 libhdf5-dev hdf5.h H5Lpublic hdf5_serial hdf5)
bale_find_loaded(LZF liblzf-dev liblzf/lzf.h lzf_decompress lzf)
bale_part(NETCDF src/format/netcdf)
bale_find_loaded(TIFF libtiff-dev tiffio.h TIFFClientOpenExt tiff)
if(NOT libexpat1-dev_INCLUDE OR NOT libexpat1-dev_LIBRARY)
  list(APPEND missing libexpat1-dev)
endif()
bale_part(TIFF src/format/tiff)
bale_find_loaded(PROJ libproj-dev proj.h proj_crs_is_derived proj)
find_file(BALE_PROJ_DATABASE proj.db PATHS ${libproj-dev_INCLUDE}/../share/proj)
set_source_files_properties(
  src/convention/crs/session.c PROPERTIES COMPILE_DEFINITIONS BALE_PROJ_DATABASE="${BALE_PROJ_DATABASE}")
bale_part(PROJ src/convention/crs)

# The first three are compiled in from their headers. The code of zstd and LZ4 is part of C-Blosc2.
bale_find(libxxhash-dev xxhash.h)
bale_find(libdragonbox-dev dragonbox/dragonbox.h)
bale_find(libfast-float-dev fast_float/fast_float.h)
bale_find(libzstd-dev zstd.h)
bale_find(libsnappy-dev snappy-c.h snappy)
bale_find(libjson-c-dev json-c/json.h json-c)
bale_find(libmsgpack-dev msgpack.h msgpackc msgpack-c)
bale_find(liblz4-dev lz4.h)
bale_find(libdeflate-dev libdeflate.h deflate)
bale_find(libisal-dev isa-l/crc.h isal)
bale_find(libbz2-dev bzlib.h bz2)
bale_find(liblzma-dev lzma.h lzma)
bale_find_loaded(BLOSC libblosc-dev blosc.h blosc_compress_ctx blosc)
bale_find_loaded(ZIP libzip-dev zip.h zip_fseek zip)
bale_find_loaded(FFI libffi-dev ffi.h ffi_prep_cif ffi)
find_package(PNG QUIET)
if(NOT PNG_FOUND)
  list(APPEND missing libpng-dev)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(BALE_X86 ON)
  bale_find(libsleef-dev sleef.h sleef)
endif()
if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "bale needs packages that are missing. On Debian: apt-get install ${missing}")
endif()

# C-Blosc2 is the static library in its makers' `blosc2` wheel. Linked in privately, it cannot
# clash with python-blosc2's copy in the same process.
set(BALE_BLOSC2_ROOT "" CACHE PATH "Has include/blosc2.h and a self-contained lib/libblosc2.a")
bale_find_wheel(BALE_BLOSC2_ROOT blosc2)
find_file(blosc2_archive libblosc2.a PATHS ${BALE_BLOSC2_ROOT} PATH_SUFFIXES lib lib64
          NO_DEFAULT_PATH NO_CACHE)
if(NOT blosc2_archive)
  message(FATAL_ERROR "bale needs C-Blosc2: run `pip install blosc2`, or set BALE_BLOSC2_ROOT")
endif()

# The copy reads no environment variable and starts no process; see src/codec/blosc_library.c.
set(BALE_BLOSC2_COPY ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/libbale_blosc2.a)
file(MAKE_DIRECTORY ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY})
execute_process(
  COMMAND ${CMAKE_OBJCOPY} -D --redefine-sym getenv=bale_blosc_getenv
          --redefine-sym popen=bale_blosc_popen ${blosc2_archive} ${BALE_BLOSC2_COPY}.new
  COMMAND_ERROR_IS_FATAL ANY)
file(COPY_FILE ${BALE_BLOSC2_COPY}.new ${BALE_BLOSC2_COPY} ONLY_IF_DIFFERENT) # or all would relink
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${blosc2_archive})

# pocketfft is one header, of which Debian 12 has no package. The `pythran` wheel has it.
set(BALE_PYTHRAN_ROOT "" CACHE PATH "Has pocketfft.hpp, itself or in pythonic/numpy/fft")
bale_find_wheel(BALE_PYTHRAN_ROOT pythran)
find_path(BALE_POCKETFFT_INCLUDE pocketfft.hpp PATHS ${BALE_PYTHRAN_ROOT}
          PATH_SUFFIXES pythonic/numpy/fft NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
if(NOT BALE_POCKETFFT_INCLUDE)
  message(FATAL_ERROR "bale needs pocketfft: run `pip install pythran`, or set BALE_PYTHRAN_ROOT")
endif()
list(APPEND BALE_SYSTEM_LIBRARIES -lstdc++)

set(BALE_LIBRARIES ${BALE_BLOSC2_COPY} ${BALE_SYSTEM_LIBRARIES} Threads::Threads ${CMAKE_DL_LIBS} m)
add_library(bale_internal INTERFACE)
target_include_directories(bale_internal INTERFACE include src)
target_include_directories(bale_internal SYSTEM INTERFACE ${BALE_BLOSC2_ROOT}/include ${includes})
target_compile_definitions(bale_internal INTERFACE $<$<BOOL:${BALE_X86}>:BALE_HAVE_X86> ${definitions})

# OpenBLAS is the build in the `scipy-openblas32` wheel, which needs no Fortran library and knows
# current CPUs. Under a name of its own, it shares no settings with NumPy's or SciPy's.
set(BALE_OPENBLAS_ROOT "" CACHE PATH "Has include/lapacke.h and lib/libscipy_openblas.so")
bale_find_wheel(BALE_OPENBLAS_ROOT scipy_openblas32)
if(NOT EXISTS ${BALE_OPENBLAS_ROOT}/lib/libscipy_openblas.so)
  message(FATAL_ERROR
          "bale needs OpenBLAS: run `pip install scipy-openblas32`, or set BALE_OPENBLAS_ROOT")
endif()
include(GNUInstallDirs)
set(BALE_OPENBLAS_COPY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bale/libbale_openblas.so)
configure_file(${BALE_OPENBLAS_ROOT}/lib/libscipy_openblas.so ${BALE_OPENBLAS_COPY} COPYONLY)
set_source_files_properties(
  src/ops/linalg/matrices.c src/ops/linalg/lapack.c src/ops/linalg/blocked.c
  src/ops/linalg/cancellation.c
  PROPERTIES COMPILE_OPTIONS "-isystem${BALE_OPENBLAS_ROOT}/include"
             COMPILE_DEFINITIONS BALE_OPENBLAS_LIBRARY="libbale_openblas.so")
set_source_files_properties(
  src/base/library.c PROPERTIES COMPILE_DEFINITIONS BALE_PRIVATE_DIR="${CMAKE_INSTALL_FULL_LIBDIR}/bale")
