target_sources(sundog PRIVATE
  board.cpp choice.cpp combine.cpp context.cpp direct.cpp fabric.cpp hierarchical.cpp job.cpp
  layout.cpp links.cpp model.cpp options.cpp request.cpp ring.cpp schedule.cpp star.cpp tree.cpp)

if(SUNDOG_HAS_CUDA)
  target_sources(sundog PRIVATE gpu_combine.cu gpu_flagged.cu gpu_schedule.cu)
else()
  target_sources(sundog PRIVATE no_gpu.cpp)
endif()
