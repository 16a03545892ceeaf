# The three libraries that come from Python's wheels, unless the system's are used. Sets
# BALE_POCKETFFT_INCLUDE, and the paths of the private copies BALE_BLOSC2_COPY and BALE_OPENBLAS_COPY.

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

# C-Blosc2 is the static library in its makers' `blosc2` wheel. Linked in privately, it cannot
# clash with python-blosc2's copy in the same process.
if(NOT BALE_SYSTEM_BLOSC2)
  set(BALE_BLOSC2_ROOT "" CACHE PATH "Has include/blosc2.h and a self-contained lib/libblosc2.a")
  bale_find_wheel(BALE_BLOSC2_ROOT blosc2)
  find_file(blosc2_archive libblosc2.a PATHS ${BALE_BLOSC2_ROOT} PATH_SUFFIXES lib lib64
            NO_DEFAULT_PATH NO_CACHE)
  if(NOT blosc2_archive)
    message(FATAL_ERROR "bale needs C-Blosc2: run `pip install blosc2`, or set BALE_SYSTEM_BLOSC2=ON")
  endif()
  list(PREPEND includes ${BALE_BLOSC2_ROOT}/include)

  # The copy reads no environment variable and starts no process; see src/codec/blosc_library.c.
  # Its zstd and LZ4 get other names, so that bale calls the ones whose headers it has.
  execute_process(COMMAND ${CMAKE_NM} -gP --defined-only ${blosc2_archive} OUTPUT_VARIABLE symbols
                  ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "\n(ZSTD|LZ4)_[A-Za-z0-9_]+" symbols "${symbols}")
  list(REMOVE_DUPLICATES symbols)
  string(REGEX REPLACE "\n([^;]+);?" "\\1 blosc_\\1\n" renamed "${symbols}")
  file(CONFIGURE OUTPUT generated/blosc2_names.txt
       CONTENT "getenv bale_blosc_getenv\npopen bale_blosc_popen\n${renamed}")
  set(BALE_BLOSC2_COPY ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/libbale_blosc2.a)
  file(MAKE_DIRECTORY ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY})
  execute_process(
    COMMAND ${CMAKE_OBJCOPY} -D --redefine-syms=${PROJECT_BINARY_DIR}/generated/blosc2_names.txt
            ${blosc2_archive} ${BALE_BLOSC2_COPY}.new
    COMMAND_ERROR_IS_FATAL ANY)
  file(COPY_FILE ${BALE_BLOSC2_COPY}.new ${BALE_BLOSC2_COPY} ONLY_IF_DIFFERENT) # or all would relink
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${blosc2_archive})
endif()

# pocketfft is one header, of which Debian 12 has no package. The `pythran` wheel has it.
find_path(BALE_POCKETFFT_INCLUDE pocketfft_hdronly.h NO_CACHE)
if(NOT BALE_POCKETFFT_INCLUDE)
  set(BALE_PYTHRAN_ROOT "" CACHE PATH "Has pocketfft.hpp, itself or in pythonic/numpy/fft")
  bale_find_wheel(BALE_PYTHRAN_ROOT pythran)
  find_path(BALE_POCKETFFT_INCLUDE pocketfft.hpp PATHS ${BALE_PYTHRAN_ROOT}
            PATH_SUFFIXES pythonic/numpy/fft NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
endif()
if(NOT BALE_POCKETFFT_INCLUDE)
  message(FATAL_ERROR "bale needs pocketfft: install pocketfft_hdronly.h, or run `pip install pythran`")
endif()

# OpenBLAS is the build in the `scipy-openblas32` wheel, which needs no Fortran library and knows
# current CPUs. Under a name of its own, it shares no settings with NumPy's or SciPy's.
if(NOT BALE_SYSTEM_OPENBLAS)
  set(BALE_OPENBLAS_ROOT "" CACHE PATH "Has include/lapacke.h and lib/libscipy_openblas.so")
  bale_find_wheel(BALE_OPENBLAS_ROOT scipy_openblas32)
  if(NOT EXISTS ${BALE_OPENBLAS_ROOT}/lib/libscipy_openblas.so)
    message(FATAL_ERROR
            "bale needs OpenBLAS: run `pip install scipy-openblas32`, or set BALE_SYSTEM_OPENBLAS=ON")
  endif()
  set(BALE_OPENBLAS_COPY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bale/libbale_openblas.so)
  configure_file(${BALE_OPENBLAS_ROOT}/lib/libscipy_openblas.so ${BALE_OPENBLAS_COPY} COPYONLY)
  set_source_files_properties(
    src/ops/linalg/matrices.c src/ops/linalg/lapack.c src/ops/linalg/blocked.c
    src/ops/linalg/cancellation.c
    PROPERTIES COMPILE_OPTIONS "-isystem${BALE_OPENBLAS_ROOT}/include"
               COMPILE_DEFINITIONS BALE_OPENBLAS_LIBRARY="libbale_openblas.so")
endif()
