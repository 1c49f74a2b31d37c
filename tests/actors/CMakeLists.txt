understudy_test(actors
  SOURCES faults/fault_spec_test.cpp runtime/job_instance_test.cpp runtime/values_test.cpp
  LIBRARIES understudy_actors)
