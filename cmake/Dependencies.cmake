# Finds the libraries that bale needs. Sets BALE_LIBRARIES, BALE_X86 and the target bale_internal,
# which has what the library's own sources are compiled with.

# bale_find(DEBIAN_PACKAGE HEADER [LIBRARY_NAME...])
macro(bale_find package header)
  find_path(${package}_INCLUDE ${header})
  list(APPEND includes ${${package}_INCLUDE})
  if(${ARGC} GREATER 2)
    find_library(${package}_LIBRARY NAMES ${ARGN})
    list(APPEND BALE_SYSTEM_LIBRARIES ${${package}_LIBRARY})
  endif()
  if(NOT ${package}_INCLUDE)
    list(APPEND missing ${package})
  endif()
endmacro()

find_package(Threads REQUIRED)

# xxHash is compiled in from its header, and zstd's code is part of C-Blosc2.
bale_find(libxxhash-dev xxhash.h)
bale_find(libzstd-dev zstd.h)
bale_find(libsnappy-dev snappy-c.h snappy)
bale_find(libjson-c-dev json-c/json.h json-c)
bale_find(libmsgpack-dev msgpack.h msgpackc msgpack-c)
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
if(NOT BALE_BLOSC2_ROOT)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c
            "import importlib.util as u; print(u.find_spec('blosc2').submodule_search_locations[0])"
    OUTPUT_VARIABLE BALE_BLOSC2_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
find_file(blosc2_archive libblosc2.a PATHS ${BALE_BLOSC2_ROOT} PATH_SUFFIXES lib lib64
          NO_DEFAULT_PATH NO_CACHE)
if(NOT blosc2_archive)
  message(FATAL_ERROR "bale needs C-Blosc2: run `pip install blosc2`, or set BALE_BLOSC2_ROOT")
endif()

# The copy reads no environment variable and starts no process; see src/codec/blosc_library.c.
set(BALE_BLOSC2_COPY ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/libbale_blosc2.a)
file(MAKE_DIRECTORY ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY})
execute_process(
  COMMAND ${CMAKE_OBJCOPY} --redefine-sym getenv=bale_blosc_getenv
          --redefine-sym popen=bale_blosc_popen ${blosc2_archive} ${BALE_BLOSC2_COPY}
  COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${blosc2_archive})

set(BALE_LIBRARIES ${BALE_BLOSC2_COPY} ${BALE_SYSTEM_LIBRARIES} Threads::Threads ${CMAKE_DL_LIBS} m)
add_library(bale_internal INTERFACE)
target_include_directories(bale_internal INTERFACE include src)
target_include_directories(bale_internal SYSTEM INTERFACE ${BALE_BLOSC2_ROOT}/include ${includes})
target_compile_definitions(bale_internal INTERFACE $<$<BOOL:${BALE_X86}>:BALE_HAVE_X86>)
