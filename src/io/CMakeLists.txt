target_sources(sundog PRIVATE
  block.cpp colour_map.cpp convert.cpp file.cpp files.cpp npy_header.cpp pending_file.cpp
  picture.cpp png.cpp stored_array.cpp team_file.cpp temporary_name.cpp variable.cpp vti.cpp)
