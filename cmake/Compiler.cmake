# The LLVM plugin, which the library loads on demand. Sets BALE_PLUGIN to its target, or to nothing.

set(BALE_COMPILER AUTO CACHE STRING "Build the LLVM plugin: ON, OFF, or AUTO if LLVM is found")
set(BALE_PLUGIN "")

find_program(BALE_LLVM_CONFIG NAMES llvm-config llvm-config-14)
if(BALE_COMPILER AND BALE_LLVM_CONFIG)
  foreach(fact version includedir libdir)
    execute_process(COMMAND ${BALE_LLVM_CONFIG} --${fact} OUTPUT_VARIABLE llvm_${fact}
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
  endforeach()
  find_library(llvm_library NAMES LLVM HINTS ${llvm_libdir} NO_CACHE)
endif()

if(llvm_library AND llvm_version VERSION_GREATER_EQUAL 14 AND EXISTS ${llvm_includedir}/llvm-c/LLJIT.h)
  set(BALE_PLUGIN bale_llvm)
  file(GLOB plugin_sources CONFIGURE_DEPENDS src/jit/*.c)
  add_library(bale_llvm MODULE ${plugin_sources} src/base/error.c)
  set_target_properties(bale_llvm PROPERTIES OUTPUT_NAME bale-llvm-${PROJECT_VERSION}
                                             LIBRARY_OUTPUT_DIRECTORY lib/bale
                                             INSTALL_RPATH_USE_LINK_PATH ON)
  target_include_directories(bale_llvm PRIVATE include src)
  target_include_directories(bale_llvm SYSTEM PRIVATE ${llvm_includedir})
  if(BALE_VENDOR)
    # Only the parts that it calls, which are a third of the whole.
    execute_process(
      COMMAND ${BALE_LLVM_CONFIG} --link-static --ldflags --libs --system-libs orcjit native passes irreader linker
      OUTPUT_VARIABLE llvm_library COMMAND_ERROR_IS_FATAL ANY)
    separate_arguments(llvm_library UNIX_COMMAND "${llvm_library}")
    set(llvm_library -Wl,--push-state,--as-needed ${llvm_library} -lstdc++ -Wl,--pop-state)
    target_link_options(bale_llvm PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections)
  endif()
  # It looks up the maths of callers' code by name.
  target_link_options(bale_llvm PRIVATE LINKER:--no-as-needed)
  target_link_libraries(bale_llvm PRIVATE ${llvm_library} ${libsleef-dev_LIBRARY} Threads::Threads m ${CMAKE_DL_LIBS})
elseif(BALE_COMPILER AND NOT BALE_COMPILER STREQUAL "AUTO")
  message(FATAL_ERROR "BALE_COMPILER needs LLVM 14 or later. On Debian: apt-get install llvm-dev")
elseif(BALE_COMPILER)
  message(WARNING "BALE_COMPILER is left out. To have it, on Debian: apt-get install llvm-dev")
endif()
