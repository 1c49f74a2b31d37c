understudy_test(supervision
  SOURCES watchdog_test.cpp
  LIBRARIES understudy_supervision)
