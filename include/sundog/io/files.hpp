#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <sundog/core/error.hpp>
#include <sundog/core/number_type.hpp>
#include <sundog/io/attributes.hpp>
#include <sundog/io/geometry.hpp>
#include <sundog/io/variable.hpp>

// Loading and saving are collective over the field's team, and return when every PE is done. Each
// PE moves its own block, in small chunks. A failure on one PE is thrown on all: as an InputError
// if the path or the file's content is at fault. A saved file appears whole or not at all.
namespace sundog {
namespace detail::inline io {
class ArrayFile;
}

/// Which array of a file to read, and which part of it.
struct LoadOptions {
  /// In netCDF, HDF5 or .npz, such as "tos" or "group/tos". By default the variable's name.
  std::string name;
  std::optional<std::int64_t> record;  ///< an index along the array's first axis
  std::optional<std::int64_t> level;   ///< one along its first axis that isn't time or the record's
};

/// Reads an array of the variable's shape into the owned cells, converting the numbers. The file is
/// .npy, .npz, netCDF or HDF5; in the last two, an only variable needs no name. A file that is
/// refused for its header or shape changes nothing; a value that doesn't fit the field's type is
/// found on the way, and leaves the field partly loaded. All PEs read one version of a file that is
/// being replaced. Returns the file's attributes.
Attributes load(const std::string& path, const Variable& into, const LoadOptions& options,
                detail::SourceLine where = {});

/// The same, with no options and no result. As a template, it leaves `{}` to mean options.
template <class = void>
void load(const std::string& path, const Variable& into, detail::SourceLine where = {}) {
  load(path, into, LoadOptions{}, where);
}

/// The same for several variables of one team, each by its name.
Attributes load(const std::string& path, const std::vector<Variable>& into,
                const LoadOptions& options = {}, detail::SourceLine where = {});
inline Attributes load(const std::string& path, std::initializer_list<Variable> into,
                       const LoadOptions& options = {}, detail::SourceLine where = {}) {
  return load(path, std::vector(into), options, where);
}

struct SaveOptions {
  Geometry geometry;
  Attributes attributes;  ///< those of PE 0 are saved
  int compression = 0;    ///< for netCDF: zlib's level, from 1 to 9. PE 0 then writes alone
};

/// Writes a .nc, .npy, .vti or .png file, as the path's extension says. Only .nc and .vti hold
/// several variables, which have one team and distinct names, or attributes.
void save(const std::string& path, const std::vector<Variable>& variables,
          const SaveOptions& options = {}, detail::SourceLine where = {});
inline void save(const std::string& path, std::initializer_list<Variable> variables,
                 const SaveOptions& options = {}, detail::SourceLine where = {}) {
  save(path, std::vector(variables), options, where);
}
void save(const std::string& path, const Variable& variable, const SaveOptions& options = {},
          detail::SourceLine where = {});

/// Writes a .npy file in C order. `note`, of at most 64 KiB, follows the data, where NumPy ignores
/// it and `inspect` finds it. The note is PE 0's.
void save_npy(const std::string& path, const Variable& variable, std::string_view note = {},
              detail::SourceLine where = {});

/// Where the points of a .vti file lie, staggered or not, in VTK's order: x, which is the field's
/// last axis, first.
struct VtiOptions {
  std::array<double, 3> origin{0, 0, 0};
  std::array<double, 3> spacing{1, 1, 1};
};

/// Writes variables of one team and one grid's shape, with distinct names, as the point data of an
/// image for ParaView. If they are staggered differently, all are averaged to the cells' centres.
void save_vti(const std::string& path, const std::vector<Variable>& variables,
              const VtiOptions& options = {}, detail::SourceLine where = {});

struct NpyInfo {
  NumberType type;
  std::vector<std::int64_t> shape;
  std::string note;  ///< what follows the data of a .npy file, up to 64 KiB
};

/// Not collective. The array that `load` would read; an InputError if it can't be loaded.
NpyInfo inspect(const std::string& path);
NpyInfo inspect(const std::string& path, const LoadOptions& options);

/// A file that a team holds open, so that its note, its shape and the cells that are loaded
/// later all belong to one version, even if the path is saved to meanwhile. A cheap handle.
class InputFile {
 public:
  /// Collective. An InputError on every PE if the file is damaged or can't be loaded.
  InputFile(const Team& team, const std::string& path, detail::SourceLine where = {});
  InputFile(const Team& team, const std::string& path, const LoadOptions& options,
            detail::SourceLine where = {});

  const std::string& path() const { return path_; }
  /// The same on every PE.
  const NpyInfo& info() const { return info_; }

 private:
  friend void load(const InputFile& file, const Variable& into, detail::SourceLine where);

  Team team_;
  std::string path_;
  std::shared_ptr<const detail::ArrayFile> file_;
  LoadOptions options_;
  NpyInfo info_;
  std::int64_t number_;
};

/// As `load` of a path, into a variable of the team that opened the file. An InputError if that
/// version has since been overwritten in place, as `numpy.save` does and Sundog doesn't.
void load(const InputFile& file, const Variable& into, detail::SourceLine where = {});

/// The CRC-32 of the numbers that `save_npy` would write, on every PE and whatever their number.
/// In Python it is `zlib.crc32(numpy.load(path))`.
std::uint32_t checksum(const Variable& variable, detail::SourceLine where = {});

// With these three, a program learns of a bad path before a long run and not after it.

enum class FileFormat { npy, vti, png, netcdf };

/// Not collective. The format that `save` would choose; an InputError if there is none.
FileFormat format_of(const std::string& path);

/// Not collective. The absolute path, free of symbolic links, of the file that a save to `path`
/// would make or replace. Two saves collide if theirs are equal.
std::string destination_of(const std::string& path);

/// Not collective. An InputError unless a file can be saved at `path`. Changes nothing.
void check_writable(const std::string& path);

}  // namespace sundog
