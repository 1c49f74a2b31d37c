understudy_test(supervision
  SOURCES last_words_test.cpp watchdog_test.cpp
  LIBRARIES understudy_supervision)

# These start the programs as a user does.
understudy_test(limits SOURCES limits_test.cpp SUITES in_cgroups under_ulimit many_workers
  LIBRARIES understudy_test_bench)
set_tests_properties(limits_many_workers PROPERTIES LABELS slow TIMEOUT 1800)
