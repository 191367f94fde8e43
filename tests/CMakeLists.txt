find_package(GTest REQUIRED)
include(support/AddTest.cmake)

foreach(layer core view exec pe collective grid stencil io)
  add_subdirectory(${layer})
endforeach()
if(SUNDOG_BUILD_TOOL)
  add_subdirectory(cli)
endif()
