understudy_test(runs
  SOURCES declarations_test.cpp launch_test.cpp registry_test.cpp result_test.cpp
  LIBRARIES understudy_runs Threads::Threads)

understudy_test(runs_failing_disk
  SOURCES failing_disk_test.cpp publisher_test.cpp
  LIBRARIES understudy_runs Threads::Threads)
set_tests_properties(runs_failing_disk PROPERTIES LABELS threads)
