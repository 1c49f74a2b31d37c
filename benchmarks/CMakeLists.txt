understudy_folder(benchmarks
  SOURCES generators.cpp measure.cpp tree_scale.cpp
  PRIVATE understudy_actors understudy_formats understudy_reports fmt::fmt
          nlohmann_json::nlohmann_json TBB::tbb)
