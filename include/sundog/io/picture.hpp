#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <sundog/core/error.hpp>
#include <sundog/io/variable.hpp>

namespace sundog {

/// The values that get the darkest and the lightest colour.
struct ColourRange {
  double low = 0;
  double high = 1;
};

/// The plane of a rank-3 field at one index of one axis.
struct PictureSlice {
  int axis = 0;
  std::optional<std::int64_t> index;  ///< the middle, if not given
};

struct PictureOptions {
  std::optional<ColourRange> range;  ///< the least and greatest finite value shown, if not given
  PictureSlice slice;
  int max_side = 1024;  ///< in pixels, up to 16384; larger fields are averaged down to fit
};

/// Collective, as `save`. Draws a variable of one number per cell in a perceptually uniform colour
/// map, with index 0 at the top left and NaN in green. A rank-1 field becomes a strip. The file is
/// the same for any number of PEs. Returns the range used, for the next picture of a series.
ColourRange save_png(const std::string& path, const Variable& variable,
                     const PictureOptions& options = {}, detail::SourceLine where = {});

}  // namespace sundog
