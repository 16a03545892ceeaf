# Finds the libraries that bale needs. Sets BALE_LIBRARIES, BALE_X86 and the target bale_internal,
# which has what the library's own sources are compiled with.

function(bale_require variable package)
  if(NOT ${variable})
    message(FATAL_ERROR "bale needs a package that is missing. On Debian: apt-get install ${package}")
  endif()
endfunction()

find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h)
bale_require(XXHASH_INCLUDE_DIR libxxhash-dev)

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

# The copy reads no environment variable and starts no process; see src/codec/blosc.c.
set(BALE_BLOSC2_COPY ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/libbale_blosc2.a)
file(MAKE_DIRECTORY ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY})
execute_process(
  COMMAND ${CMAKE_OBJCOPY} --redefine-sym getenv=bale_blosc_getenv
          --redefine-sym popen=bale_blosc_popen ${blosc2_archive} ${BALE_BLOSC2_COPY}
  COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${blosc2_archive})

set(BALE_LIBRARIES ${BALE_BLOSC2_COPY} Threads::Threads ${CMAKE_DL_LIBS} m)
add_library(bale_internal INTERFACE)
target_include_directories(bale_internal INTERFACE include src)
target_include_directories(bale_internal SYSTEM INTERFACE ${BALE_BLOSC2_ROOT}/include
                                                          ${XXHASH_INCLUDE_DIR})

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(BALE_X86 ON)
  find_path(SLEEF_INCLUDE_DIR sleef.h)
  find_library(SLEEF_LIBRARY sleef)
  bale_require(SLEEF_INCLUDE_DIR libsleef-dev)
  list(PREPEND BALE_LIBRARIES ${SLEEF_LIBRARY})
  target_include_directories(bale_internal SYSTEM INTERFACE ${SLEEF_INCLUDE_DIR})
  target_compile_definitions(bale_internal INTERFACE BALE_HAVE_X86)
endif()
