// One PE puts 3.14 into another's memory, and then the same value travels by a get.

#include <cstdio>

#include <sundog/pe.hpp>

namespace sd = sundog;

void send_pi(sd::Pe& pe) {
  const int last = pe.size() - 1;
  const auto data = pe.allocate<double>(2);

  if (pe.rank() == 0) {
    pe.put(data, 0, 3.14, last);
    pe.put(data, 1, 3.14, 0);
  }
  pe.barrier();

  if (pe.rank() == last) {
    std::printf("put: PE %d holds %g\n", last, pe.get(data, 0, last));
    std::printf("get: PE %d read %g from PE 0\n", last, pe.get(data, 1, 0));
  }
}

int main() { sd::run({.pes = 2}, send_pi); }
