understudy_folder(cli
  SOURCES
    # The entries: `understudy::main` and `understudy::run`.
    embedding.cpp program.cpp run_call.cpp
    # Commands.
    bench_command.cpp check_command.cpp clean_command.cpp devices_command.cpp generate_command.cpp
    inspect_command.cpp join_command.cpp listing_commands.cpp logs_command.cpp new_command.cpp
    report_command.cpp run_command.cpp sequel_commands.cpp working_folder.cpp
    # Their options.
    arguments.cpp bench_options.cpp cluster_options.cpp launchers.cpp read_options.cpp
    run_options.cpp signals.cpp values.cpp
    # What they show and write.
    onlookers.cpp printer.cpp run_texts.cpp side_file.cpp whole_file.cpp
  PRIVATE understudy_runs understudy_reports understudy_benchmarks fmt::fmt TBB::tbb
  HEADERS Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(understudy_cli PRIVATE "UNDERSTUDY_VERSION=\"${PROJECT_VERSION}\"")

# What `new` writes.
foreach(name CMakeLists.txt graph.txt job.hpp main.cpp test.cpp)
  set(file "${PROJECT_SOURCE_DIR}/examples/project/${name}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(READ "${file}" text)
  string(APPEND project_files "ProjectFile{\"${name}\", R\"file(${text})file\"},")
endforeach()
configure_file(project_files.hpp.in project_files.hpp @ONLY)
target_include_directories(understudy_cli SYSTEM PRIVATE "${PROJECT_BINARY_DIR}")
