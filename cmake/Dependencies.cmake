# The libraries that a program of jobs links to. `./dev` installs them from Debian. The installed
# package reads this file too.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(CapnProto REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(fmt REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Boost REQUIRED COMPONENTS stacktrace_backtrace)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-pull prometheus-cpp-core)

# Debian ships neither a CMake package nor a pkg-config file for CAF.
find_path(CAF_INCLUDE_DIR caf/io/all.hpp REQUIRED)
add_library(CAF::caf INTERFACE IMPORTED)
target_include_directories(CAF::caf INTERFACE "${CAF_INCLUDE_DIR}")
foreach(part io core)
  find_library(CAF_${part}_LIBRARY caf_${part} REQUIRED)
  target_link_libraries(CAF::caf INTERFACE "${CAF_${part}_LIBRARY}")
endforeach()
