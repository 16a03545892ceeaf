find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python_Development.Module_FOUND)
  message(FATAL_ERROR "bale needs Python's headers. On Debian: apt-get install python3-dev")
endif()

file(GLOB sources CONFIGURE_DEPENDS ext/*.c)
Python_add_library(_core MODULE ${sources} ../cli/bar.c)
target_include_directories(_core PRIVATE ../cli)
target_compile_definitions(_core PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(_core PRIVATE bale_static)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_core PROPERTIES SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY bale)

if(SKBUILD)
  install(TARGETS _core DESTINATION bale)
  install(FILES ${BALE_OPENBLAS_COPY} DESTINATION bale)
else()
  # The package is importable from the build folder, and follows edits to its sources.
  file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} bale/*.py)
  foreach(module ${modules})
    cmake_path(GET module PARENT_PATH folder)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module}
         SYMBOLIC)
  endforeach()
  file(CREATE_LINK ${BALE_OPENBLAS_COPY} ${CMAKE_CURRENT_BINARY_DIR}/bale/libbale_openblas.so SYMBOLIC)
  # xarray finds it there too.
  file(READ ../pyproject.toml project)
  string(REGEX MATCHALL "entry-points\\.\"[^\"]+\".\n[^\n]+" points "${project}")
  string(REGEX REPLACE "entry-points\\.\"([^\"]+)\".\n([^\"]+)\"([^\"]+)\";?" "[\\1]\n\\2\\3\n" points
                       "${points}")
  file(CONFIGURE OUTPUT bale.dist-info/entry_points.txt CONTENT "${points}")
  file(CONFIGURE OUTPUT bale.dist-info/METADATA CONTENT "Name: bale\nVersion: ${PROJECT_VERSION}\n")
endif()
