understudy_folder(persistence
  PUBLIC understudy_messages
  PRIVATE CapnProto::capnp PkgConfig::lz4 fmt::fmt)
