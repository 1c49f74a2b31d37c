cmake_minimum_required(VERSION 3.22)
# Cap'n Proto's package runs C checks, so C is among the languages.
project(Understudy VERSION 2.0.0 LANGUAGES C CXX
        DESCRIPTION "Fault-tolerant bulk-synchronous computing with actors")

option(UNDERSTUDY_BUILD_TESTS "Build the tests and benchmarks" OFF)
option(UNDERSTUDY_CUDA "Build for GPUs too, if there is a CUDA Toolkit" ON)
option(UNDERSTUDY_FUZZ "Build the libFuzzer targets, with Clang" OFF)
option(UNDERSTUDY_UNITY "Compile each folder as one file, in half the time" ON)
option(UNDERSTUDY_WERROR "Treat compiler warnings as errors" OFF)
option(UNDERSTUDY_PYTHON_MODULE "Build the Python package too, if UNDERSTUDY_PYTHON is set" ON)
set(UNDERSTUDY_PYTHON "" CACHE FILEPATH "A Python with the packages of environment.yml")

# Conda has its own builds of some dependencies, which do not mix with the system's CAF.
get_filename_component(python_prefix "${Python_EXECUTABLE}/../.." ABSOLUTE)
if(SKBUILD AND EXISTS "${python_prefix}/conda-meta")
  list(APPEND CMAKE_IGNORE_PREFIX_PATH "${python_prefix}")
endif()
# A wheel holds the program and the module, and not the C++ package.
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(UNDERSTUDY_INSTALLS ON)
endif()

include(GNUInstallDirs)
set(UNDERSTUDY_PACKAGE_FOLDER "${CMAKE_INSTALL_LIBDIR}/cmake/Understudy")
include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Devices.cmake)
if(UNDERSTUDY_CUDA)
  understudy_find_cuda()
endif()
# Only the headers of these are used, so users of the installed package do not need them.
find_package(CLI11 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(nlohmann_json REQUIRED)
# Highway's library is not linked, because it calibrates a timer for 5 ms in every process.
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET libhwy)

foreach(folder base storage messages kernels formats persistence actors supervision graph runs)
  add_subdirectory(${folder})
endforeach()

# Under the sanitizers, optimising the rest would take longer than running it.
add_compile_options($<$<CONFIG:Debug>:-O0>)
foreach(folder reports benchmarks cli jobs)
  add_subdirectory(${folder})
endforeach()
# A run spends next to no time in these, and they compile in half of theirs like this.
foreach(folder reports benchmarks cli)
  target_compile_options(understudy_${folder} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
endforeach()
if(UNDERSTUDY_INSTALLS)
  add_subdirectory(packaging)
endif()
if(SKBUILD OR (UNDERSTUDY_PYTHON AND UNDERSTUDY_PYTHON_MODULE))
  add_subdirectory(python)
endif()

if(UNDERSTUDY_BUILD_TESTS)
  enable_testing()
  foreach(folder benchmarks/suite examples tests)
    add_subdirectory(${folder})
  endforeach()
elseif(UNDERSTUDY_FUZZ)
  enable_testing()
  add_subdirectory(tests/fuzz)
endif()
