understudy_test(reports
  SOURCES reports_test.cpp watching_test.cpp
  LIBRARIES understudy_reports nlohmann_json::nlohmann_json)
