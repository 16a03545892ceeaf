# Compiles src/kernel/typed once per instruction set and type. Sets BALE_KERNEL_OBJECTS.

set(isas scalar)
set(flags_scalar "")
if(BALE_X86)
  list(APPEND isas avx2 avx512)
  set(flags_avx2 -mavx2 -mfma -mbmi -mbmi2 -mlzcnt)
  set(flags_avx512 ${flags_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl
                   -mprefer-vector-width=512)
endif()

set(types boolean int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64)
set(files_all order cast reduce variance pack_encode pack_decode)
set(files_boolean logic)
set(files_int integer)
set(files_uint integer)
set(files_float real maths)

set(generated "")
foreach(type ${types})
  string(REGEX MATCH "^[a-z]+" kind ${type})
  string(REGEX MATCH "[0-9]+$" bits ${type})
  set(sources "")
  foreach(file ${files_all} ${files_${kind}})
    list(APPEND sources src/kernel/typed/${file}.c)
    string(APPEND generated "INSTALL(${file}, ${type})\n")
  endforeach()
  foreach(isa ${isas})
    add_library(kernels_${isa}_${type} OBJECT ${sources})
    target_compile_definitions(
      kernels_${isa}_${type}
      PRIVATE TYPE=${type} BITS=$<IF:$<BOOL:${bits}>,${bits},8> IS_BOOL=$<STREQUAL:${kind},boolean>
              IS_SIGNED=$<STREQUAL:${kind},int> IS_FLOAT=$<STREQUAL:${kind},float>)
  endforeach()
endforeach()
file(CONFIGURE OUTPUT generated/kernel_files.inc CONTENT "${generated}")

foreach(isa ${isas})
  add_library(kernels_${isa}_all OBJECT src/kernel/typed/install.c)
  target_include_directories(kernels_${isa}_all PRIVATE ${PROJECT_BINARY_DIR}/generated)
  foreach(type ${types} all)
    target_link_libraries(kernels_${isa}_${type} PRIVATE bale_internal)
    target_compile_definitions(kernels_${isa}_${type} PRIVATE ISA=${isa})
    target_compile_options(kernels_${isa}_${type} PRIVATE ${flags_${isa}})
    list(APPEND BALE_KERNEL_OBJECTS $<TARGET_OBJECTS:kernels_${isa}_${type}>)
  endforeach()
endforeach()
