// The flags of the sundog command. Each subcommand does its work in a file of its own.

#include <cstdio>
#include <exception>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include <sundog/collective/model.hpp>
#include <sundog/core.hpp>

#include "bench/suite.hpp"
#include "cli/bench.hpp"
#include "cli/model.hpp"

namespace sundog::cli {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;

/// Adds a flag that takes one of a few words.
template <class Value>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, Value& value,
                        const std::map<std::string, Value>& choices, const std::string& help) {
  const auto store = [&value, choices](const std::string& word) { value = choices.at(word); };
  return app.add_option_function<std::string>(flag, store, help)->check(CLI::IsMember(choices));
}

void add_common(CLI::App& app, int& pes, Device& device, bool& json) {
  app.add_option("--pes", pes, "Number of PEs, as threads")->check(CLI::Range(1, 1024));
  add_choice(app, "--device", device,
             {{"auto", Device::automatic}, {"cpu", Device::cpu}, {"gpu", Device::gpu}},
             "Where to compute; auto takes a GPU if there is one");
  app.add_flag("--json", json, "Print one JSON object");
}

void add_bench(CLI::App& tool) {
  CLI::App& app = *tool.add_subcommand("bench", "Time Sundog beside its peers");
  const auto arguments = std::make_shared<BenchArguments>();
  std::vector<std::string> names;
  for (const bench::Suite& suite : bench::suites()) names.emplace_back(suite.name);
  app.add_option("suite", arguments->suite, "What to time")
      ->required()
      ->check(CLI::IsMember(names));
  add_common(app, arguments->pes, arguments->device, arguments->json);
  app.add_flag("--quick", arguments->quick, "Small sizes: checks the results, but times little");
  app.callback([arguments] { run_bench(*arguments); });
}

void add_model(CLI::App& tool) {
  CLI::App& app = *tool.add_subcommand("model", "Estimate a collective's cost on any cluster");
  const auto arguments = std::make_shared<ModelArguments>();
  const CLI::Range up_to_the_limit(1, 100'000);
  std::map<std::string, Algorithm> algorithms{{"automatic", Algorithm::automatic}};
  for (const Algorithm each : detail::collective::algorithms)
    algorithms.emplace(to_string(each), each);
  app.add_option("collective", "What to estimate")->required()->check(CLI::IsMember({"allreduce"}));
  app.add_option("--pes", arguments->pes, "Number of PEs")->required()->check(up_to_the_limit);
  app.add_option("--bytes", arguments->bytes, "Size of each PE's buffer: 1GB, 64MiB")->required();
  app.add_option("--link", arguments->link, "Rate between nodes: 12.5GB/s, 100Gb/s")->required();
  app.add_option("--latency", arguments->latency, "Latency between nodes [0us]");
  app.add_option("--pes-per-node", arguments->pes_per_node, "PEs on each node [1]")
      ->check(up_to_the_limit);
  app.add_option("--links-per-node", arguments->links_per_node, "Links that they share [1]")
      ->check(up_to_the_limit);
  app.add_option("--node-link", arguments->node_link, "Rate inside a node [--link]");
  app.add_option("--node-latency", arguments->node_latency, "Latency inside a node [--latency]");
  app.add_option("--gap", arguments->gap, "Cost of each further message of a step [latency / 4]");
  app.add_option("--combine", arguments->combine, "Rate at which a PE adds data in [no limit]");
  add_choice(app, "--algorithm", arguments->algorithm, algorithms, "Show this algorithm only");
  app.add_flag("--json", arguments->json, "Print one JSON object");
  app.callback([arguments] { run_model(*arguments); });
}

int report(const std::exception& error, int status) {
  std::fprintf(stderr, "sundog: %s\n", error.what());
  return status;
}

int run_tool(int argc, char** argv) {
  CLI::App tool("Structured grids on CPU cores, nodes and GPUs", "sundog");
  tool.set_version_flag("--version", "sundog " SUNDOG_VERSION);
  tool.require_subcommand(1);
  add_bench(tool);
  add_model(tool);
  try {
    tool.parse(argc, argv);
    return 0;
  } catch (const CLI::Success& request) {
    return tool.exit(request);
  } catch (const CLI::ParseError& error) {
    return report(error, exit_bad_input);
  } catch (const InputError& error) {
    return report(error, exit_bad_input);
  } catch (const std::exception& error) {
    return report(error, exit_failure);
  }
}

}  // namespace
}  // namespace sundog::cli

int main(int argc, char** argv) { return sundog::cli::run_tool(argc, argv); }
