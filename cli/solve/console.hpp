#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "cli/solve/plan.hpp"

namespace sundog::cli {

/// The norm of the change that the sweep after `step` makes.
struct Report {
  std::int64_t step;
  double norm;
};

struct Outcome {
  Position end;
  bool converged = false;
  int pes = 0;
  bool gpu = false;
  std::int64_t cells = 0;  ///< updated in a step
  double seconds = 0;      ///< spent on steps, and not on files
  double sum = 0;
};

/// All that a run prints: a progress bar on standard error if that is a terminal, and on standard
/// output either lines of text or one JSON object.
class Console {
 public:
  Console(Plan plan, bool json);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { erase_bar(); }

  bool shows_progress() const { return on_terminal_; }

  void progress(std::int64_t step);
  void report(const Report& report);
  void summary(const Outcome& outcome);

 private:
  using Clock = std::chrono::steady_clock;

  void erase_bar();
  void print_json(const Outcome& outcome, double rate) const;
  void print_line(const Outcome& outcome, double rate) const;

  Plan plan_;
  bool json_;
  bool on_terminal_;
  bool bar_drawn_ = false;
  Clock::time_point began_ = Clock::now();
  Clock::time_point drawn_at_;
  std::vector<Report> reports_;
};

}  // namespace sundog::cli
