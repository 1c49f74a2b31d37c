add_library(understudy_measuring STATIC
  contenders.cpp ../generators.cpp ../measure.cpp plain_graph.cpp plain_jobs.cpp)
target_link_libraries(understudy_measuring PUBLIC
  understudy_formats CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json TBB::tbb)
target_compile_definitions(understudy_measuring INTERFACE
  "UNDERSTUDY_PROGRAM=\"$<TARGET_FILE:understudy>\"")
add_dependencies(understudy_measuring understudy)
understudy_own_code(understudy_measuring)

add_executable(understudy_benchmark kmeans.cpp load.cpp main.cpp scaling.cpp suite.cpp)
target_link_libraries(understudy_benchmark PRIVATE understudy_measuring)
target_compile_definitions(understudy_benchmark PRIVATE
  "SKLEARN_SCRIPT=\"${CMAKE_CURRENT_SOURCE_DIR}/sklearn_kmeans.py\"")
understudy_own_code(understudy_benchmark)

if(TARGET Understudy::cuda)
  cmake_path(GET UNDERSTUDY_CUDA_RUNTIME PARENT_PATH toolkit)
  find_library(UNDERSTUDY_CUSPARSE cusparse HINTS "${toolkit}")
endif()
if(TARGET Understudy::cuda AND UNDERSTUDY_CUSPARSE)
  add_executable(understudy_gpu_benchmark gpu_baselines.cpp gpu_main.cpp)
  target_link_libraries(understudy_gpu_benchmark PRIVATE
    understudy_measuring Understudy::cuda_runtime "${UNDERSTUDY_CUSPARSE}")
  understudy_own_code(understudy_gpu_benchmark)
endif()

# Each benchmark runs once on a small graph, which checks its results and none of its times.
set(graph "${CMAKE_CURRENT_BINARY_DIR}/small.el")
add_test(NAME benchmark_graph COMMAND understudy_benchmark kronecker "${graph}" --scale 10 --weights)
set_tests_properties(benchmark_graph PROPERTIES FIXTURES_SETUP benchmark_graph)
function(understudy_benchmark_test name)
  add_test(NAME benchmark_${name} COMMAND understudy_benchmark ${name} "${graph}" ${ARGN})
  set_tests_properties(benchmark_${name} PROPERTIES FIXTURES_REQUIRED benchmark_graph
                       ENVIRONMENT "UNDERSTUDY_HOME=${CMAKE_CURRENT_BINARY_DIR}/home")
endfunction()
foreach(name pagerank jobs recovery watching)
  understudy_benchmark_test(${name} --turns 1)
endforeach()
understudy_benchmark_test(memory --most 4)
understudy_benchmark_test(nodes --most 2)
understudy_benchmark_test(load --turns 1 --folder "${CMAKE_CURRENT_BINARY_DIR}/load")

add_executable(understudy_benchmark_jobs jobs/main.cpp)
target_link_libraries(understudy_benchmark_jobs PRIVATE Understudy::understudy)
understudy_own_code(understudy_benchmark_jobs)
