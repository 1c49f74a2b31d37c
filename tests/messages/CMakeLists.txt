understudy_test(messages
  SOURCES transport/actor_system_test.cpp transport/links_test.cpp protocol/messages_test.cpp
  LIBRARIES understudy_messages CAF::caf OpenSSL::Crypto)
