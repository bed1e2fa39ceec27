# What `lanewise inspect FILE.cu` needs at run time lies in lib/lanewise, here as in an installed copy.
set(files ${PROJECT_BINARY_DIR}/lib/lanewise)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${LANEWISE_SIM_HEADERS} ${LANEWISE_SIM_HEADERS}/*)
foreach(header IN LISTS headers)
  configure_file(${LANEWISE_SIM_HEADERS}/${header} ${files}/include/${header} COPYONLY)
endforeach()

# Every program starts with cuda_runtime.h, which has all that these have in the toolkit.
foreach(name builtin_types cuda cuda_device_runtime_api cuda_profiler_api cuda_runtime_api device_atomic_functions
             device_functions device_launch_parameters device_types driver_types host_defines math_functions
             sm_20_atomic_functions sm_60_atomic_functions vector_functions vector_types)
  file(CONFIGURE OUTPUT ${files}/include/toolkit/${name}.h CONTENT "#include <cuda_runtime.h>\n")
endforeach()
foreach(name reduce scan)
  file(CONFIGURE OUTPUT ${files}/include/toolkit/cooperative_groups/${name}.h CONTENT "#include <cooperative_groups.h>\n")
endforeach()

add_library(lanewise_mailbox OBJECT mailbox.cpp)
target_link_libraries(lanewise_mailbox PRIVATE lanewise_sim)

# Users' programs are linked to it.
add_library(lanewise_program_runtime SHARED runtime/allocations.cpp runtime/copies.cpp runtime/device.cpp
                                            runtime/call.cpp runtime/streams.cpp)
target_include_directories(lanewise_program_runtime PRIVATE ${PROJECT_SOURCE_DIR}/src ${LANEWISE_SIM_HEADERS})
target_link_libraries(lanewise_program_runtime PRIVATE lanewise_mailbox -Wl,--whole-archive $<TARGET_FILE:lanewise_sim>
                                                       -Wl,--no-whole-archive lanewise_sim)
set_target_properties(lanewise_program_runtime PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${files})

add_library(lanewise_sim_program STATIC inline_assembly.cpp instructions.cpp launches.cpp process.cpp refusals.cpp run.cpp
                                        tokens.cpp translate.cpp $<TARGET_OBJECTS:lanewise_mailbox>)
target_link_libraries(lanewise_sim_program PUBLIC lanewise_sim PRIVATE lanewise_sim_compiler)
set_source_files_properties(run.cpp PROPERTIES COMPILE_DEFINITIONS LANEWISE_SIM_COMPILER="${CMAKE_CXX_COMPILER}")
add_dependencies(lanewise_sim_program lanewise_program_runtime)

# Next to g++ and the kernels, none of this takes time to speak of, except to compile.
foreach(target lanewise_mailbox lanewise_program_runtime lanewise_sim_program)
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
endforeach()
set_source_files_properties(tokens.cpp PROPERTIES COMPILE_OPTIONS -O1)
