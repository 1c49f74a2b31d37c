understudy_folder(cli
  PRIVATE understudy_runs understudy_reports understudy_benchmarks fmt::fmt
  HEADERS Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(understudy_cli PRIVATE "UNDERSTUDY_VERSION=\"${PROJECT_VERSION}\"")

# Embeds the example project that `new` writes.
foreach(name CMakeLists.txt graph.txt job.hpp main.cpp test.cpp)
  set(file "${PROJECT_SOURCE_DIR}/examples/project/${name}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(READ "${file}" text)
  string(APPEND project_files "ProjectFile{\"${name}\", R\"file(${text})file\"},")
endforeach()
configure_file(project_files.hpp.in project_files.hpp @ONLY)
