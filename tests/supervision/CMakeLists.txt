understudy_test(supervision
  SOURCES process/crash_handler_test.cpp process/watchdog_test.cpp
  LIBRARIES understudy_supervision)

# These start the programs as a user does.
understudy_test(limits SOURCES process/limits_test.cpp SUITES in_cgroups under_ulimit many_workers
  LIBRARIES understudy_test_bench)
set_tests_properties(limits_many_workers PROPERTIES LABELS slow TIMEOUT 1800)
