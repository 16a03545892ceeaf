# Each example uses only the public header and the shared library, as any other project would.
file(GLOB examples CONFIGURE_DEPENDS *.c)
foreach(example ${examples})
  get_filename_component(name ${example} NAME_WE)
  add_executable(${name} ${example})
  target_link_libraries(${name} PRIVATE bale::bale)
endforeach()
