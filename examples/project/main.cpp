// The program, with every command and option of `understudy`:
//
//     my_job run graph.txt --fault kill:0@0
#include <understudy/main.hpp>

#include "job.hpp"

int main(int argc, char** argv) { return understudy::main<MyJob>(argc, argv); }
