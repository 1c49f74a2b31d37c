understudy_folder(actors
  SOURCES blame.cpp board.cpp crew.cpp drill.cpp gate.cpp incoming.cpp frozen_state.cpp job_instance.cpp
          outgoing.cpp post_office.cpp saboteur.cpp superstep_journal.cpp worker_actor.cpp
          job_folders.cpp solo.cpp worker_protocol.cpp
  PUBLIC understudy_kernels understudy_messages understudy_persistence
  PRIVATE CAF::caf Boost::headers fmt::fmt)
