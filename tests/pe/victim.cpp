// PE 1 sends itself the signal that the argument names, while the others wait for it.

#include <csignal>
#include <cstdio>
#include <string_view>

#include <sundog/pe.hpp>

int main(int argc, char** argv) {
  const std::string_view fate = argc > 1 ? argv[1] : "";
  try {
    sundog::run([&](sundog::Pe& pe) {
      const auto data = pe.allocate<int>(1 << 20);
      if (pe.rank() == 1) std::raise(fate == "stop" ? SIGSTOP : fate == "kill" ? SIGKILL : SIGINT);
      pe.barrier();
    });
  } catch (const sundog::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
