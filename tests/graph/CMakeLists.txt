understudy_test(graph SOURCES job_test.cpp load_test.cpp LIBRARIES understudy_graph Threads::Threads)
