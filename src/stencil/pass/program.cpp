#include "stencil/pass/program.hpp"

namespace sundog::detail::inline stencil {

bool reads_around(const PassStage& stage, int variable) {
  for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
    if (stage.inputs[i] == variable && stage.layout->radii[i] > 0) return true;
  }
  return false;
}

PassProgram program_of_iterate(const StencilLayout& layout) {
  PassProgram program{.stages = {{.layout = &layout}}, .is_measured = true};
  PassStage& stage = program.stages.front();
  for (int i = 0; i < std::ssize(layout.inputs); ++i) {
    program.variables.push_back({layout.inputs[i]});
    stage.inputs.push_back(i);
    if (i < std::ssize(layout.outputs)) stage.outputs.push_back(i);
  }
  stage.walls.resize(stage.inputs.size());
  return program;
}

}  // namespace sundog::detail::inline stencil
