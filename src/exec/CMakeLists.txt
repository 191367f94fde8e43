target_sources(sundog PRIVATE spaces.cpp)
