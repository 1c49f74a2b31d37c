understudy_test(graph SOURCES algorithms_test.cpp forms_test.cpp job_test.cpp load_test.cpp
  LIBRARIES understudy_actors understudy_graph understudy_test_packing Threads::Threads)
set_property(SOURCE forms_test.cpp PROPERTY COMPILE_OPTIONS -O0)
