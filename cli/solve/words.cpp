#include "cli/solve/words.hpp"

#include <charconv>
#include <sstream>

namespace sundog::cli {

std::vector<std::int64_t> parse_extents(std::string_view what, std::string_view text,
                                        std::int64_t most) {
  std::vector<std::int64_t> extents;
  std::int64_t room = most;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data();; ++at) {
    std::int64_t extent = 0;
    const auto [next, error] = std::from_chars(at, end, extent);
    if (error == std::errc::result_out_of_range || extent > room) {
      detail::refuse(what, ": ", text, " is more than the limit of ", most, " in all");
    }
    if (extent < 1 || extents.size() == 3 || (next != end && *next != 'x')) {
      detail::refuse(what, ": '", text, "' is not one to three positive integers joined by x");
    }
    extents.push_back(extent);
    room /= extent;
    if (next == end) return extents;
    at = next;
  }
}

std::string extents_text(const std::vector<std::int64_t>& extents) {
  std::string text;
  for (const std::int64_t extent : extents) text += detail::concat(text.empty() ? "" : "x", extent);
  return text;
}

ColourRange parse_range(std::string_view what, const std::string& text) {
  std::istringstream stream(text);
  ColourRange range;
  char colon = 0;
  stream >> range.low >> colon >> range.high;
  if (stream.fail() || !stream.eof() || colon != ':' || range.low >= range.high) {
    detail::refuse(what, ": '", text, "' is not LOW:HIGH with LOW below HIGH");
  }
  return range;
}

}  // namespace sundog::cli
