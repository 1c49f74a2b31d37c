understudy_folder(supervision
  PUBLIC understudy_actors
  PRIVATE understudy_kernels Boost::stacktrace_backtrace CAF::caf CapnProto::capnp fmt::fmt)
set_source_files_properties(process/crash_handler.cpp PROPERTIES COMPILE_DEFINITIONS BOOST_STACKTRACE_LINK)
