if(NOT LANEWISE_CLI)
  return()
endif()

find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

set(commands
    devices.cpp
    histogram.cpp histogram_report.cpp
    info.cpp
    list.cpp
    partition.cpp
    reduce.cpp
    scan.cpp)
add_executable(lanewise_cli ${commands} console.cpp flags.cpp job.cpp json.cpp main.cpp options.cpp parser.cpp summary.cpp)
set_target_properties(lanewise_cli PROPERTIES OUTPUT_NAME lanewise)
target_link_libraries(lanewise_cli PRIVATE lanewise_io lanewise_workloads CLI11::CLI11 nlohmann_json::nlohmann_json
                                           Threads::Threads)

# These two hold the heavy headers and run once. Optimising them would only double their time to compile.
set_source_files_properties(json.cpp parser.cpp PROPERTIES COMPILE_OPTIONS -O0)
