#include "cli/solve/checkpoint.hpp"

#include <nlohmann/json.hpp>

#include <sundog/io/files.hpp>

#include "cli/solve/words.hpp"

namespace sundog::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;
constexpr const char* version_key = "sundog_checkpoint";

std::optional<double> optional_number(const Json& note, const char* key) {
  return note.contains(key) ? std::optional(note.at(key).get<double>()) : std::nullopt;
}

std::int64_t count(const Json& note, const char* key, std::int64_t least,
                   const std::string& context) {
  const Json& value = note.at(key);
  if (!value.is_number_integer() || value.get<std::int64_t>() < least ||
      value.get<std::int64_t>() > most_steps) {
    detail::refuse(context, ": the checkpoint is damaged: ", std::string_view(key), " is ",
                   value.dump());
  }
  return value.get<std::int64_t>();
}

Checkpoint parse(const Json& note, const std::string& context) {
  const auto word = [&](const char* key) { return note.at(key).get<std::string>(); };
  Checkpoint checkpoint{
      .problem{.equation = parse_choice<Equation>(context, word("equation")),
               .shape = parse_extents(context, word("size"), most_cells),
               .walls = parse_choice<Walls>(context, word("boundary")),
               .precision = parse_choice<Precision>(context, word("precision")),
               .alpha = note.at("alpha").get<double>()},
      .goal{.steps = count(note, "steps", 0, context),
            .tolerance = optional_number(note, "tolerance"),
            .check_every = count(note, "check_every", 1, context)},
      .position{.step = count(note, "step", 0, context), .norm = optional_number(note, "norm")}};
  if (note.contains("frame_range")) {
    const auto [low, high] = note.at("frame_range").get<std::array<double, 2>>();
    checkpoint.position.frame_range = {low, high};
  }
  return checkpoint;
}

}  // namespace

std::string checkpoint_note(const Checkpoint& checkpoint) {
  const auto& [problem, goal, position] = checkpoint;
  Json note{{version_key, format_version},
            {"equation", to_string(problem.equation)},
            {"size", extents_text(problem.shape)},
            {"boundary", to_string(problem.walls)},
            {"precision", to_string(problem.precision)},
            {"alpha", problem.alpha},
            {"steps", goal.steps},
            {"check_every", goal.check_every},
            {"step", position.step}};
  if (goal.tolerance) note["tolerance"] = *goal.tolerance;
  if (position.norm) note["norm"] = *position.norm;
  if (const auto& range = position.frame_range) note["frame_range"] = {range->low, range->high};
  return detail::concat("\n", note.dump(), "\n");
}

Checkpoint read_checkpoint(const std::string& path) {
  const std::string context = "--resume: " + path;
  const std::string text = inspect(path).note;
  if (text.empty()) {
    detail::refuse(context, ": is a plain array and no checkpoint; start from it with --input");
  }
  try {
    const Json note = Json::parse(text);
    const std::int64_t version = count(note, version_key, 1, context);
    if (version > format_version) {
      detail::refuse(context, ": has checkpoint format ", version, ", and this sundog reads up to ",
                     format_version, "; use a newer one");
    }
    return parse(note, context);
  } catch (const Json::exception& error) {
    detail::refuse(context, ": the checkpoint is damaged: ", std::string_view(error.what()));
  }
}

}  // namespace sundog::cli
