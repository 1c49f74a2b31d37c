# A project of its own, which uses the installed library. Copy this folder to start yours.
#
#     cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH=PREFIX
#     cmake --build build
cmake_minimum_required(VERSION 3.22)
project(Degrees LANGUAGES CXX)

find_package(Understudy 0.1 REQUIRED)

add_executable(degrees degrees.cpp)
target_link_libraries(degrees PRIVATE Understudy::understudy)
# For GPUs too, where there is a CUDA Toolkit.
understudy_build_for_devices(degrees)
