#include "understudy/main.hpp"

#include "betweenness.hpp"
#include "bfs.hpp"
#include "cdlp.hpp"
#include "communities.hpp"
#include "heat.hpp"
#include "kcore.hpp"
#include "kmeans.hpp"
#include "lcc.hpp"
#include "logreg.hpp"
#include "pagerank.hpp"
#include "scc.hpp"
#include "sssp.hpp"
#include "wcc.hpp"

int main(int argc, char** argv) {
  return understudy::main<PageRank, Bfs, Sssp, Wcc, Scc, Cdlp, Leiden, Louvain, Lcc, KCore,
                          Betweenness, KMeans, LogReg, Heat>(argc, argv);
}
