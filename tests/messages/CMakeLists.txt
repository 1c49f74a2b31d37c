understudy_test(messages
  SOURCES actor_system_test.cpp links_test.cpp memory_limits_test.cpp messages_test.cpp
  LIBRARIES understudy_messages CAF::caf OpenSSL::Crypto)
