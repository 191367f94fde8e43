#pragma once

#include <optional>
#include <string>

#include <sundog/collective/options.hpp>

namespace sundog::cli {

/// Sizes, rates and times are as typed, with their units: "1GB", "12.5GB/s", "5us".
struct ModelArguments {
  int pes = 0;
  int pes_per_node = 1;
  int links_per_node = 1;
  std::string bytes;
  std::string link;
  std::string latency = "0us";
  std::optional<std::string> node_link;
  std::optional<std::string> node_latency;
  std::optional<std::string> gap;
  std::optional<std::string> combine;
  Algorithm algorithm = Algorithm::automatic;
  bool json = false;
};

/// `sundog model allreduce`: prints what the cost model expects of a cluster.
void run_model(const ModelArguments& arguments);

}  // namespace sundog::cli
