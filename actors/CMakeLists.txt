understudy_folder(actors
  SOURCES gate.cpp incoming.cpp outgoing.cpp worker_protocol.cpp
  PUBLIC understudy_messages)
