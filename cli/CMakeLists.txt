understudy_folder(cli
  SOURCES arguments.cpp check_command.cpp cluster_options.cpp devices_command.cpp embedding.cpp
          inspect_command.cpp join_command.cpp launchers.cpp program.cpp read_options.cpp run_call.cpp
          run_command.cpp run_options.cpp side_file.cpp signals.cpp values.cpp
          clean_command.cpp listing_commands.cpp logs_command.cpp onlookers.cpp report_command.cpp
          printer.cpp run_texts.cpp sequel_commands.cpp
          bench_command.cpp bench_options.cpp generate_command.cpp whole_file.cpp
  PRIVATE understudy_runs understudy_reports understudy_benchmarks CLI11::CLI11 fmt::fmt
          nlohmann_json::nlohmann_json TBB::tbb)
set_property(SOURCE program.cpp PROPERTY COMPILE_DEFINITIONS
             "UNDERSTUDY_VERSION=\"${PROJECT_VERSION}\"")
