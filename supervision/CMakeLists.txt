understudy_folder(supervision
  SOURCES checkpoint_ledger.cpp chronicle.cpp coordinator.cpp history.cpp recovery_plan.cpp
          restart_policy.cpp supervisor.cpp
  PUBLIC understudy_actors
  PRIVATE fmt::fmt)
