understudy_folder(reports
  PUBLIC understudy_base
  PRIVATE fmt::fmt PkgConfig::prometheus
  HEADERS nlohmann_json::nlohmann_json)
