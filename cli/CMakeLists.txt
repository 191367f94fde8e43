find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(sundog_tool main.cpp bench.cpp device.cpp info.cpp model.cpp)
set_target_properties(sundog_tool PROPERTIES OUTPUT_NAME sundog)
target_link_libraries(sundog_tool PRIVATE
  sundog_bench CLI11::CLI11 nlohmann_json::nlohmann_json fmt::fmt)
sundog_warnings(sundog_tool)
add_subdirectory(solve)

# Parsing flags takes no time to run and a long time to optimise.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
