understudy_folder(reports
  SOURCES progress.cpp report.cpp
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
