target_sources(sundog PRIVATE
  apply.cpp call_check.cpp change.cpp iterate.cpp iterate_plan.cpp layout.cpp machine.cpp
  overlap.cpp probe_log.cpp rate_log.cpp single_steps.cpp workspace.cpp
  pass/deep_halo.cpp pass/program.cpp pass/schedule.cpp
  list/arrays.cpp list/fused_pass.cpp list/gpu_costs.cpp list/host_costs.cpp list/list_plan.cpp
  list/pass_costs.cpp list/planner.cpp list/single_stage.cpp list/stage.cpp list/stage_list.cpp
  gpu/fused_tiling.cpp gpu/slabs.cpp
  host/direct_step.cpp host/engine.cpp host/ring.cpp host/rough_change.cpp host/split_rows.cpp
  host/tile.cpp host/tile_edges.cpp host/tiling.cpp host/walls.cpp)
if(SUNDOG_HAS_CUDA)
  target_sources(sundog PRIVATE
    gpu/analysis.cpp gpu/edges.cu gpu/engine.cpp gpu/fused_engine.cpp gpu/launch.cpp gpu/measure.cu
    gpu/step.cpp gpu/tile_program.cpp)
else()
  target_sources(sundog PRIVATE gpu/no_gpu.cpp)
endif()
