understudy_test(cluster SOURCES cluster_bench.cpp joining_test.cpp loss_test.cpp memory_test.cpp
          network_test.cpp rebalancing_test.cpp bucket_test.cpp failover_test.cpp spot_test.cpp
  SUITES joining losing_hosts in_namespaces retained_batches rebalancing failing_over in_a_bucket
         on_spot_hosts long_outage
  LIBRARIES understudy_test_bench understudy_test_store understudy_messages understudy_runs)
set_tests_properties(cluster_long_outage PROPERTIES LABELS slow)
# As for end_to_end_replay.
set_property(TEST cluster_losing_hosts APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=handle_segv=0)
understudy_test_entry(cluster_sbatch_example bash "${CMAKE_CURRENT_SOURCE_DIR}/sbatch_test.sh"
                      "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
