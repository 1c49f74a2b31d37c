understudy_folder(runs
  PUBLIC understudy_formats understudy_persistence understudy_supervision
  PRIVATE Boost::headers fmt::fmt PkgConfig::xxhash SQLite::SQLite3
  HEADERS nlohmann_json::nlohmann_json)
