find_library(CMOCKA_LIBRARY cmocka REQUIRED)

add_library(test_support STATIC support.c disk.c)
target_link_libraries(test_support PUBLIC bale_static ${CMOCKA_LIBRARY} Threads::Threads m)

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(test ${tests})
  get_filename_component(name ${test} NAME_WE)
  add_executable(${name} ${test})
  target_link_libraries(${name} PRIVATE test_support)
  target_compile_definitions(${name} PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  add_test(${name} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
endforeach()

if(BALE_PLUGIN)
  add_dependencies(test_udf ${BALE_PLUGIN})
  target_compile_definitions(test_udf PRIVATE BUILT_WITH_COMPILER)
endif()

# These look behind the public headers, to run every row of a table or to give a kernel its bytes.
foreach(name test_bitmaps test_drivers test_kernels test_stores)
  target_link_libraries(${name} PRIVATE bale_internal)
endforeach()

# The longest starts first.
set_tests_properties(test_crash PROPERTIES COST 100)
