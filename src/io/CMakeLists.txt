target_sources(sundog PRIVATE
  colour_map.cpp convert.cpp file.cpp npy_header.cpp pending_file.cpp png.cpp stored_array.cpp
  temporary_name.cpp)
