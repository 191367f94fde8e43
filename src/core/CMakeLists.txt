target_sources(sundog PRIVATE error.cpp log.cpp settings.cpp)
