// understudy_mpi_peer [DOUBLES ROUNDS]: prints the seconds of one MPI_Allreduce of that many
// doubles. With no arguments it only starts and ends.
#include <mpi.h>

#include <numeric>
#include <string>
#include <vector>

namespace {

// Returns whether the sum is right.
bool time_sums(int doubles, int rounds) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<double> own(doubles);
  std::vector<double> total(doubles);
  std::iota(own.begin(), own.end(), static_cast<double>(rank));
  const auto sum = [&](int times) {
    for (int round = 0; round < times; ++round) {
      MPI_Allreduce(own.data(), total.data(), doubles, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    return MPI_Wtime();
  };
  const double started = sum(1 + rounds / 10);
  const double ended = sum(rounds);
  if (rank == 0) std::printf("seconds: %g\n", (ended - started) / rounds);
  return total.back() == (doubles - 1.0) * ranks + ranks * (ranks - 1) / 2.0;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const bool right = argc != 3 || time_sums(std::stoi(argv[1]), std::stoi(argv[2]));
  MPI_Finalize();
  return right ? 0 : 1;
}
