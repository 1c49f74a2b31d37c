understudy_folder(benchmarks
  SOURCES
    generators.cpp measure.cpp process_tree_memory.cpp
    # The harness: running and checking.
    child_run.cpp expected_result.cpp harness.cpp run_checks.cpp sweep.cpp
    # Its results.
    baseline.cpp results_file.cpp results_plot.cpp results_table.cpp
  PRIVATE understudy_runs understudy_reports fmt::fmt understudy_kernels
  HEADERS nlohmann_json::nlohmann_json)
set_property(SOURCE generators.cpp PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
