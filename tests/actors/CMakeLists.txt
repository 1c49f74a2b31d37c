understudy_test(actors
  SOURCES faults/fault_spec_test.cpp protocol/log_segments_test.cpp
          job/batch_pool_test.cpp job/job_instance_test.cpp
          job/values_test.cpp
  LIBRARIES understudy_actors)
