// The flags of the sundog command. Each subcommand does its work in a file of its own.

#include <cstdio>
#include <exception>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include <sundog/core.hpp>

#include "bench/suite.hpp"
#include "cli/bench.hpp"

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

int report(const std::exception& error, int status) {
  std::fprintf(stderr, "sundog: %s\n", error.what());
  return status;
}

int run_tool(int argc, char** argv) {
  CLI::App tool("Structured grids on CPU cores, nodes and GPUs", "sundog");
  tool.set_version_flag("--version", "sundog " SUNDOG_VERSION);
  tool.require_subcommand(1);
  add_bench(tool);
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
