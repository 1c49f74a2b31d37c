add_library(understudy_cluster_bench STATIC cluster_bench.cpp)
target_link_libraries(understudy_cluster_bench PUBLIC understudy_test_bench understudy_messages)
understudy_own_code(understudy_cluster_bench)

foreach(topic joining loss network)
  understudy_test(cluster_${topic} SOURCES ${topic}_test.cpp LIBRARIES understudy_cluster_bench)
endforeach()
