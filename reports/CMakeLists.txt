understudy_folder(reports
  SOURCES live_line.cpp log_lines.cpp metrics.cpp page.cpp page_figures.cpp perfetto.cpp progress.cpp
          report.cpp text.cpp timeline.cpp
  PRIVATE fmt::fmt PkgConfig::prometheus
  HEADERS nlohmann_json::nlohmann_json)
