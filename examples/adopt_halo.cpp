// An existing MPI program that adopts only Sundog's halo exchange. It keeps its Fortran-order
// arrays, its Cartesian communicator and its own messages, and checks the new exchange against the
// old one.

#include <cstdio>
#include <vector>

#include <sundog/grid.hpp>
#include <sundog/mpi.hpp>

namespace sd = sundog;

constexpr int ni = 6;  // the cells of a block; index i is the fast one
constexpr int nj = 4;
constexpr int at(int i, int j) { return (i + 1) + (ni + 2) * (j + 1); }

/// What the program had: columns, then rows with the columns' ghosts, which gives the corners.
void exchange_by_hand(std::vector<double>& u, MPI_Comm cart) {
  MPI_Datatype strided;
  MPI_Type_vector(nj, 1, ni + 2, MPI_DOUBLE, &strided);
  MPI_Type_commit(&strided);
  const auto shift = [&](int dimension, int by, int from, int to, int count, MPI_Datatype type) {
    int source = 0;
    int target = 0;
    MPI_Cart_shift(cart, dimension, by, &source, &target);
    MPI_Sendrecv(&u[from], count, type, target, 1, &u[to], count, type, source, 1, cart,
                 MPI_STATUS_IGNORE);
  };
  shift(1, 1, at(ni - 1, 0), at(-1, 0), 1, strided);
  shift(1, -1, at(0, 0), at(ni, 0), 1, strided);
  shift(0, 1, at(-1, nj - 1), at(-1, -1), ni + 2, MPI_DOUBLE);
  shift(0, -1, at(-1, 0), at(-1, nj), ni + 2, MPI_DOUBLE);
  MPI_Type_free(&strided);
}

/// What replaces it. The plan is made once, and copies nothing.
sd::Halo<2> plan_exchange(std::vector<double>& u, MPI_Comm cart, int first_i, int first_j) {
  const sd::Pe pe = sd::Pe::attach(cart);
  const sd::Box<2> block({first_i, first_j}, {first_i + ni, first_j + nj});
  const auto grid = sd::Grid<2>::from_blocks(pe.world(), block, {.periodic = true});
  const sd::View<double**, sd::LayoutLeft> array(u.data(), ni + 2, nj + 2);
  return sd::Halo(sd::Field<double, 2>::wrap("u", grid, array, {.halo = 1}));
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int size = 0;
  int rank = 0;
  int dimensions[2] = {};  // j first, so that ranks run along i
  int position[2] = {};
  const int periodic[2] = {1, 1};
  MPI_Comm cart;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Dims_create(size, 2, dimensions);
  MPI_Cart_create(MPI_COMM_WORLD, 2, dimensions, periodic, 1, &cart);
  MPI_Comm_rank(cart, &rank);
  MPI_Cart_coords(cart, rank, 2, position);

  std::vector<double> u(at(ni, nj) + 1, -1);
  for (int j = 0; j < nj; ++j) {
    for (int i = 0; i < ni; ++i) u[at(i, j)] = 1000 * rank + 10 * j + i;
  }
  std::vector<double> old_way = u;
  exchange_by_hand(old_way, cart);
  const sd::Halo<2> halo = plan_exchange(u, cart, position[1] * ni, position[0] * nj);

  // The program's own message is in flight across the exchange, and nothing else can match it.
  MPI_Request pending;
  int from_before = -1;
  MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % size, 0, cart, &pending);
  halo.exchange();
  MPI_Recv(&from_before, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, cart, MPI_STATUS_IGNORE);
  MPI_Wait(&pending, MPI_STATUS_IGNORE);

  int right = u == old_way && from_before == (rank + size - 1) % size ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_MIN, cart);
  if (rank == 0) std::puts(right != 0 ? "both exchanges agree" : "the exchanges differ");
  MPI_Comm_free(&cart);
  MPI_Finalize();
  return right != 0 ? 0 : 1;
}
