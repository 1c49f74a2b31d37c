cmake_minimum_required(VERSION 3.22)
# Cap'n Proto's package runs C checks, so C is among the languages.
project(Understudy VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Fault-tolerant bulk-synchronous computing with actors")

option(UNDERSTUDY_BUILD_TESTS "Build the tests and benchmarks" OFF)
option(UNDERSTUDY_WERROR "Treat compiler warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GNUInstallDirs)
include(Targets)
include(Dependencies)

foreach(folder messages kernels formats persistence actors supervision graph runs reports cli jobs)
  if(EXISTS "${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    add_subdirectory(${folder})
  endif()
endforeach()

if(UNDERSTUDY_BUILD_TESTS)
  enable_testing()
  foreach(folder benchmarks examples tests)
    if(EXISTS "${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt")
      add_subdirectory(${folder})
    endif()
  endforeach()
endif()
