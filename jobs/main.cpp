#include "understudy/main.hpp"

#include "pagerank.hpp"

int main(int argc, char** argv) { return understudy::main<PageRank>(argc, argv); }
