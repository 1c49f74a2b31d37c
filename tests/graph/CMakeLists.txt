understudy_test(graph
  SOURCES primitives/algorithms_test.cpp primitives/toolkit_test.cpp load/edge_columns_test.cpp
          load/forms_test.cpp job_test.cpp load/load_test.cpp jobs/analytics_test.cpp
  SUITES analytics toolkit
  LIBRARIES Understudy::understudy understudy_actors understudy_test_packing Threads::Threads)
# Its plain algorithms take long unless they are optimised.
target_compile_options(graph_test PRIVATE -O1)
