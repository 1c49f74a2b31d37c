understudy_test(graph SOURCES algorithms_test.cpp forms_test.cpp job_test.cpp load_test.cpp
  LIBRARIES understudy_actors understudy_graph understudy_test_packing Threads::Threads)
# Its plain algorithms take long unless they are optimised.
target_compile_options(graph_test PRIVATE -O1)
