sundog_add_test(io_formats UNOPTIMISED CPU formats_test.cpp pending_file_test.cpp)
if(SUNDOG_HAS_NETCDF)
  set(netcdf_tests netcdf_test.cpp)
  add_compile_definitions(SUNDOG_NETCDF_SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/format_1.nc")
endif()
sundog_add_test(io UNOPTIMISED CPU field_files_test.cpp shared_files_test.cpp BOTH ${netcdf_tests})
target_link_libraries(io_test PRIVATE PNG::PNG ZLIB::ZLIB)
sundog_test_routes(io)

# The .npy reader under libFuzzer, which only clang has. Built on request: see docs/io.md.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set(reader core/error core/number_type
    io/arrays/convert io/arrays/stored_array io/disk/file io/formats/npy_header)
  list(TRANSFORM reader REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.cpp")
  add_executable(npy_fuzzer EXCLUDE_FROM_ALL npy_fuzzer.cpp ${reader})
  target_include_directories(npy_fuzzer PRIVATE
    $<TARGET_PROPERTY:sundog,INCLUDE_DIRECTORIES>)
  target_compile_features(npy_fuzzer PRIVATE cxx_std_20)
  set(instrument -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(npy_fuzzer PRIVATE -O1 -g ${instrument})
  target_link_libraries(npy_fuzzer PRIVATE fmt::fmt ${instrument})
  sundog_warnings(npy_fuzzer)
endif()
