understudy_test(actors
  SOURCES drill_test.cpp job_instance_test.cpp values_test.cpp
  LIBRARIES understudy_actors)
