understudy_test(supervision
  SOURCES last_words_test.cpp watchdog_test.cpp
  LIBRARIES understudy_supervision)
