find_package(TBB REQUIRED)

# What the suite shares with the GPU's benchmark.
add_library(understudy_suite STATIC
  graph.cpp inputs.cpp plain_checks.cpp plain_graph.cpp plain_jobs.cpp runner.cpp scoreboard.cpp
  suite.cpp)
target_link_libraries(understudy_suite PUBLIC
  understudy_benchmarks understudy_formats CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  TBB::tbb)
target_compile_definitions(understudy_suite INTERFACE
  "UNDERSTUDY_PROGRAM=\"$<TARGET_FILE:understudy>\"")
understudy_own_code(understudy_suite)

add_library(understudy_benchmark_numerics STATIC numerics.cpp)
target_include_directories(understudy_benchmark_numerics PUBLIC "${PROJECT_SOURCE_DIR}")
target_compile_features(understudy_benchmark_numerics PUBLIC cxx_std_20)
understudy_own_code(understudy_benchmark_numerics)

add_executable(understudy_benchmark_jobs jobs/main.cpp)
target_link_libraries(understudy_benchmark_jobs PRIVATE Understudy::understudy understudy_benchmark_numerics)
understudy_own_code(understudy_benchmark_jobs)

set(sections all_reduce analytics failover footprint graphs growth heat kmeans load logreg memory waiting ported recovery
             python scaling sparse startup superstep vertex_programs watching)
list(TRANSFORM sections REPLACE ".+" "sections/\\0.cpp")
add_executable(understudy_benchmark main.cpp peers/debian.cpp peers/graph_peers.cpp ${sections})
target_link_libraries(understudy_benchmark PRIVATE understudy_suite)
understudy_own_code(understudy_benchmark)
add_dependencies(understudy_benchmark
  understudy understudy_benchmark_jobs vertex_pagerank)

# The suite passes Open MPI's own options, so no other MPI will do.
pkg_check_modules(openmpi QUIET IMPORTED_TARGET ompi-c)
find_program(UNDERSTUDY_MPIRUN NAMES mpirun.openmpi mpirun)
if(openmpi_FOUND)
  add_executable(understudy_mpi_peer peers/mpi.cpp)
  target_link_libraries(understudy_mpi_peer PRIVATE PkgConfig::openmpi understudy_benchmark_numerics)
  target_compile_definitions(understudy_mpi_peer PRIVATE OMPI_SKIP_MPICXX)
  understudy_own_code(understudy_mpi_peer)
  add_dependencies(understudy_benchmark understudy_mpi_peer)
  set(mpi_peer "$<TARGET_FILE:understudy_mpi_peer>")
endif()

target_compile_definitions(understudy_benchmark PRIVATE
  "MPI_PEER=\"${mpi_peer}\""
  "MPIRUN=\"${UNDERSTUDY_MPIRUN}\""
  "PEER_SCRIPTS=\"${CMAKE_CURRENT_SOURCE_DIR}/peers\""
  "PYTHON_PACKAGE=\"${PROJECT_BINARY_DIR}/python\""
  "SMALL_JOBS=\"$<TARGET_FILE:understudy_benchmark_jobs>\""
  "VERTEX_PAGERANK=\"$<TARGET_FILE:vertex_pagerank>\"")

if(TARGET Understudy::cuda)
  cmake_path(GET UNDERSTUDY_CUDA_RUNTIME PARENT_PATH toolkit)
  find_library(UNDERSTUDY_CUSPARSE cusparse HINTS "${toolkit}")
endif()
if(TARGET Understudy::cuda AND UNDERSTUDY_CUSPARSE)
  add_executable(understudy_gpu_benchmark gpu_baselines.cpp gpu_main.cpp)
  target_link_libraries(understudy_gpu_benchmark PRIVATE
    understudy_suite Understudy::cuda_runtime "${UNDERSTUDY_CUSPARSE}")
  understudy_own_code(understudy_gpu_benchmark)
  add_dependencies(understudy_gpu_benchmark understudy)
endif()

# This checks every section's results, and none of its times.
add_test(NAME benchmark_suite
         COMMAND understudy_benchmark --small --no-peers --data "${CMAKE_CURRENT_BINARY_DIR}/data"
                 --json "${CMAKE_CURRENT_BINARY_DIR}/small.json")
set_tests_properties(benchmark_suite PROPERTIES TIMEOUT 900)
