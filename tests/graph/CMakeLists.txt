understudy_test(graph SOURCES algorithms_test.cpp job_test.cpp load_test.cpp
  LIBRARIES understudy_actors understudy_graph Threads::Threads)
