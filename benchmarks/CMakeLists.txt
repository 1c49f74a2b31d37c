add_executable(understudy_benchmark
  contenders.cpp generators.cpp kmeans.cpp main.cpp measure.cpp plain_graph.cpp plain_jobs.cpp
  load.cpp suite.cpp)
target_link_libraries(understudy_benchmark PRIVATE
  understudy_formats CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json TBB::tbb)
target_compile_definitions(understudy_benchmark PRIVATE
  "SKLEARN_SCRIPT=\"${CMAKE_CURRENT_SOURCE_DIR}/sklearn_kmeans.py\""
  "UNDERSTUDY_PROGRAM=\"$<TARGET_FILE:understudy>\"")
add_dependencies(understudy_benchmark understudy)
understudy_own_code(understudy_benchmark)

# Each benchmark runs once on a small graph, which checks its results and none of its times.
set(graph "${CMAKE_CURRENT_BINARY_DIR}/small.el")
add_test(NAME benchmark_graph COMMAND understudy_benchmark kronecker "${graph}" --scale 10 --weights)
set_tests_properties(benchmark_graph PROPERTIES FIXTURES_SETUP benchmark_graph)
foreach(name pagerank jobs recovery)
  add_test(NAME benchmark_${name} COMMAND understudy_benchmark ${name} "${graph}" --turns 1)
  set_tests_properties(benchmark_${name} PROPERTIES FIXTURES_REQUIRED benchmark_graph)
endforeach()
add_test(NAME benchmark_load COMMAND understudy_benchmark load "${graph}" --turns 1
         --folder "${CMAKE_CURRENT_BINARY_DIR}/load")
set_tests_properties(benchmark_load PROPERTIES FIXTURES_REQUIRED benchmark_graph)
