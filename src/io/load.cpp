#include <algorithm>
#include <memory>

#include <sundog/io/files.hpp>
#include <sundog/io/load_view.hpp>

#include "io/arrays/block.hpp"
#include "io/disk/team_file.hpp"
#include "io/input/selection.hpp"

namespace sundog {
namespace {

using namespace detail;

/// A hash of the file's size, start and note, by which PEs on different machines compare their
/// copies.
std::uint64_t digest_of(const ArrayFile& arrays) {
  const std::int64_t bytes = arrays.version().bytes;
  return Call("digest")
      .with("", bytes)
      .with("", arrays.file().read_text(0, std::min<std::int64_t>(bytes, 65536)))
      .with("", arrays.note())
      .hash();
}

std::shared_ptr<const ArrayFile> open_on(const Team& team, const Call& call,
                                         const std::string& path) {
  std::shared_ptr<const ArrayFile> arrays;
  std::uint64_t digest = 0;
  open_together(team, call, path, [&](File file) {
    arrays = open_arrays(std::move(file), path);
    digest = digest_of(*arrays);
  });
  const std::uint64_t first = allgather_values(team, call, digest).front();
  agree(team, call, [&] {
    if (digest != first) refuse(loading(path), ": is not the file that PE 0 finds at this path");
  });
  return arrays;
}

std::unique_ptr<ArrayFile> open_alone(const std::string& path) {
  return open_arrays(File::open_to_read(path, loading(path)), path);
}

Selection select_named(const ArrayFile& arrays, const LoadOptions& options,
                       std::optional<std::size_t> axes) {
  return select(arrays.find(options.name, options.name.empty()), options, axes, arrays.context());
}

NpyInfo info_of(const ArrayFile& arrays, const LoadOptions& options) {
  const Selection selection = select_named(arrays, options, std::nullopt);
  return {selection.array.type, selection.shape(), arrays.note()};
}

[[noreturn]] void refuse_shape(const ArrayFile& arrays, const Selection& selection,
                               std::size_t axes, const std::string& need) {
  const std::string& name = selection.array.name;
  refuse(arrays.context(), ": ", name.empty() ? "" : concat("'", name, "' "), "has shape ",
         shape_text(selection.shape()), ", and ", need,
         selection.shape().size() > axes ? "; a record or a level picks a part" : "");
}

Selection select_for(const ArrayFile& arrays, const Variable& variable, const LoadOptions& options,
                     bool is_alone) {
  const bool is_named = !options.name.empty();
  const std::vector<std::int64_t> shape = shape_of(variable);
  Selection selection =
      select(arrays.find(is_named ? options.name : variable.name(), is_alone && !is_named), options,
             shape.size(), arrays.context());
  if (selection.shape() != shape) {
    refuse_shape(arrays, selection, shape.size(),
                 concat("'", variable.name(), "' needs shape ", shape_text(shape)));
  }
  if (variable.numbers().is_struct && selection.array.type != NumberType::uint8) {
    refuse(arrays.context(), ": holds ", selection.array.type,
           ", not the bytes of the structs of '", variable.name(), "'; load into a member()");
  }
  return selection;
}

void read_variables(const ArrayFile& arrays, const std::vector<Variable>& into,
                    const LoadOptions& options, bool is_alone) {
  const auto check_unchanged = [&] {
    if (arrays.file().version() == arrays.version()) return;
    refuse(arrays.context(), ": was written to after it was opened");
  };
  check_unchanged();
  std::vector<Selection> selections;
  selections.reserve(into.size());
  for (const Variable& variable : into)
    selections.push_back(select_for(arrays, variable, options, is_alone));
  for (auto selection = selections.begin(); const Variable& variable : into) {
    const FieldCore& core = variable.core();
    arrays.read(*selection, core.rank(), stored_as(variable, selection->array.type),
                [&](const StoredArray& stored, const Fetch& fetch) {
                  ArrayReader reader(fetch, arrays.context(), stored, variable.numbers().type,
                                     core.cell_bytes());
                  read_block(reader, variable);
                });
    ++selection;
  }
  check_unchanged();
}

/// Numbers a team's InputFiles, so that PEs can tell apart two that were opened at one path.
std::int64_t count_file(const Team& team) {
  static constexpr char key = 0;
  std::shared_ptr<void>& count = attachment(team, &key);
  if (!count) count = std::make_shared<std::int64_t>(0);
  return ++*static_cast<std::int64_t*>(count.get());
}

std::string load_signature(std::string path, const std::vector<Variable>& into,
                           const LoadOptions& options) {
  for (const Variable& variable : into) path += ", " + describe(variable);
  if (!options.name.empty()) path += concat(", name ", options.name);
  if (options.record) path += concat(", record ", *options.record);
  if (options.level) path += concat(", level ", *options.level);
  return path;
}

Attributes load_variables(const std::string& path, const std::vector<Variable>& into,
                          const LoadOptions& options, bool is_alone, SourceLine where) {
  if (into.empty()) fail(loading(path), ": no variable was given");
  const Team& team = into.front().core().team();
  const Call call("load", load_signature(path, into, options), where);
  const auto arrays = open_on(team, call, path);
  Attributes attributes;
  agree(team, call, [&] {
    if (into.size() > 1 && !options.name.empty())
      fail(loading(path), ": .name is for one variable; give each of several its own by named()");
    for (const Variable& variable : into) {
      if (variable.core().team() != team) fail(loading(path), ": the variables differ in team");
    }
    attributes = arrays->attributes();
    read_variables(*arrays, into, options, is_alone);
  });
  return attributes;
}

}  // namespace

InputFile::InputFile(const Team& team, const std::string& path, SourceLine where)
    : InputFile(team, path, LoadOptions{}, where) {}

InputFile::InputFile(const Team& team, const std::string& path, const LoadOptions& options,
                     SourceLine where)
    : team_(team), path_(path), options_(options), info_{} {
  const Call call("InputFile", load_signature(path, {}, options), where);
  file_ = open_on(team, call, path);
  agree(team, call, [&] { info_ = info_of(*file_, options); });
  number_ = count_file(team);
}

void load(const InputFile& file, const Variable& into, SourceLine where) {
  const Team& team = into.core().team();
  const Call call = Call("load", load_signature(file.path_, {into}, file.options_), where)
                        .with("opened as #", file.number_);
  agree(team, call, [&] {
    if (file.team_ != team) {
      fail(loading(file.path_), ": was opened by another team than that of '", into.name(), "'");
    }
  });
  agree(team, call, [&] { read_variables(*file.file_, {into}, file.options_, true); });
}

Attributes load(const std::string& path, const Variable& into, const LoadOptions& options,
                SourceLine where) {
  return load_variables(path, {into}, options, true, where);
}

Attributes load(const std::string& path, const std::vector<Variable>& into,
                const LoadOptions& options, SourceLine where) {
  return load_variables(path, into, options, into.size() == 1, where);
}

NpyInfo inspect(const std::string& path) { return inspect(path, {}); }

NpyInfo inspect(const std::string& path, const LoadOptions& options) {
  return info_of(*open_alone(path), options);
}

Table detail::io::load_table(const std::string& path, const LoadOptions& options,
                             std::optional<int> rank, std::optional<NumberType> type) {
  const auto arrays = open_alone(path);
  const Selection selection = select_named(*arrays, options, rank);
  Table table{type.value_or(selection.array.type), selection.shape()};
  const auto axes = static_cast<int>(table.shape.size());
  if (rank ? axes != *rank : axes > 3) {
    refuse_shape(*arrays, selection, rank.value_or(3),
                 rank ? concat("the View's rank is ", *rank) : "a table has at most 3 axes");
  }
  Box<3> all{{}, {1, 1, 1}};
  for (int axis = 0; axis < axes; ++axis) all.high[3 - axes + axis] = table.shape[axis];
  const std::int64_t bytes = size_of(table.type);
  table.numbers.resize(all.size() * bytes);
  if (all.empty()) return table;
  arrays->read(selection, axes, {selection.array.type, all},
               [&](const StoredArray& stored, const Fetch& fetch) {
                 ArrayReader(fetch, arrays->context(), stored, table.type, bytes)
                     .read(all, table.numbers.data());
               });
  return table;
}

}  // namespace sundog
