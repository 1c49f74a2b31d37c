understudy_test(runs
  SOURCES directory/declarations_test.cpp launch/launch_test.cpp registry/registry_test.cpp output/result_test.cpp
  LIBRARIES understudy_runs Threads::Threads)

understudy_test(runs_failing_disk
  SOURCES launch/failing_disk_test.cpp output/publisher_test.cpp
  LIBRARIES understudy_runs Threads::Threads)
set_tests_properties(runs_failing_disk PROPERTIES LABELS threads)

understudy_test(bucket_outputs SOURCES output/bucket_test.cpp output/fence_test.cpp SUITES long_outage
  LIBRARIES understudy_test_bench understudy_test_store understudy_cli)
set_tests_properties(bucket_outputs_long_outage PROPERTIES LABELS slow)
