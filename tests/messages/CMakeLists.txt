understudy_test(messages
  SOURCES messages_test.cpp
  LIBRARIES understudy_messages)
