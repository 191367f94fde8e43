#pragma once

#include <string>

#include "pe/roster/control_block.hpp"

namespace sundog::detail::inline pe {

/// While it lives, an sd::Error that nothing catches is passed to report_error, and the program
/// exits with that status. It does nothing if the program has a terminate handler of its own.
class UncaughtErrorHandler {
 public:
  UncaughtErrorHandler() noexcept;
  UncaughtErrorHandler(const UncaughtErrorHandler&) = delete;
  UncaughtErrorHandler& operator=(const UncaughtErrorHandler&) = delete;
  ~UncaughtErrorHandler();
};

/// Tells report_error that another process of the job prints the error with this message. This one
/// must then finalise MPI, which holds it: if it exited first, the launcher could end the other.
void leave_report_to_peer(std::string message);

/// For processes that can't finalise: the first of a node to report that error prints it, and the
/// others wait until it has.
void share_report_on_node(std::string message, const NodeControlBlock& node);

}  // namespace sundog::detail::inline pe
