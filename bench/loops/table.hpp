#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/suite.hpp"

namespace sundog::bench::loops {

struct Contender {
  std::string name;
  std::function<void()> work;
  bool checked = true;  ///< false for a yardstick that computes something else
};

struct Case {
  std::string name;
  double bytes;  ///< that one call must move
  std::function<void()> ours;
  std::vector<Contender> peers;
  /// Whether the last call's result is right. It also spoils the result, for the next contender.
  std::function<bool()> check;
  /// Moves our result to where the peers leave theirs, if that is needed. Not timed.
  std::function<void()> collect;
};

class Table {
 public:
  explicit Table(const Options& options) : options_(options) {}

  /// Checks and times a case, and adds a row for each name among its peers.
  void measure(const Case& which);

  const std::vector<Row>& rows() const { return rows_; }

 private:
  Options options_;
  std::vector<Row> rows_;
};

}  // namespace sundog::bench::loops
