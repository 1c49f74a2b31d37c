#include "understudy/main.hpp"

#include "heat.hpp"
#include "kmeans.hpp"
#include "logreg.hpp"
#include "pagerank.hpp"

int main(int argc, char** argv) {
  return understudy::main<PageRank, KMeans, LogReg, Heat>(argc, argv);
}
