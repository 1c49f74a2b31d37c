#include "understudy/main.hpp"

#include "bfs.hpp"
#include "cdlp.hpp"
#include "heat.hpp"
#include "kmeans.hpp"
#include "lcc.hpp"
#include "logreg.hpp"
#include "pagerank.hpp"
#include "sssp.hpp"
#include "wcc.hpp"

int main(int argc, char** argv) {
  return understudy::main<PageRank, Bfs, Sssp, Wcc, Cdlp, Lcc, KMeans, LogReg, Heat>(argc, argv);
}
