target_sources(sundog PRIVATE model.cpp options.cpp)
