cmake_minimum_required(VERSION 3.22)
project(my_job LANGUAGES CXX)

option(WITH_GPU "Build the job for GPUs too, with nvcc" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Understudy 1.0 REQUIRED)

add_executable(job main.cpp)
target_link_libraries(job PRIVATE Understudy::understudy)
set_target_properties(job PROPERTIES OUTPUT_NAME my_job RUNTIME_OUTPUT_DIRECTORY bin)
if(WITH_GPU)
  understudy_build_for_devices(job)
endif()

enable_testing()
add_executable(job_test test.cpp)
target_link_libraries(job_test PRIVATE Understudy::understudy)
add_test(NAME job COMMAND job_test WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
