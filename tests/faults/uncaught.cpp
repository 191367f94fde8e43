// A program that handles no error. Its argument says how it fails; test_uncaught.py runs it.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string_view>
#include <thread>

#include <sundog/pe.hpp>

namespace sd = sundog;

// Installed ahead of the library's static objects, which is the harder case.
[[gnu::constructor(101)]] static void install_own_handler() {
  if (std::getenv("OWN_HANDLER")) std::set_terminate([] { std::_Exit(42); });
}

namespace {

void stall() { std::this_thread::sleep_for(std::chrono::minutes(5)); }

void fail_in_the_last_pe(std::string_view how) {
  sd::run([&](sd::Pe& pe) {
    std::printf("PE %d has started\n", pe.rank());
    pe.barrier();
    if (pe.rank() == pe.size() - 1) {
      if (how == "foreign") throw std::out_of_range("not Sundog's");
      if (how == "input") throw sd::InputError("bad input");
      throw sd::Error("bad luck");
    }
    if (how == "lose_a_pe" && pe.rank() == 0) stall();
    pe.barrier();
  });
}

/// The process of that PE is so slow that the launcher ends it before it can print.
void fail_and_lag(std::string_view how) {
  try {
    fail_in_the_last_pe(how);
  } catch (const sd::Error&) {
    const sd::Launcher job = sd::launcher().value_or(sd::Launcher{});
    if (job.rank == job.processes - 1) stall();
    throw;
  }
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): that is the subject
int main(int argc, char** argv) {
  const std::string_view how = argc > 1 ? argv[1] : "";
  if (how == "in_a_thread") {
    std::thread(fail_and_lag, how).join();
  } else if (how == "lose_a_pe") {
    fail_and_lag(how);
  } else {
    fail_in_the_last_pe(how);
  }
}
