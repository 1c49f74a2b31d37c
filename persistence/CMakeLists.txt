understudy_folder(persistence
  PUBLIC understudy_messages understudy_storage
  PRIVATE CapnProto::capnp PkgConfig::lz4 fmt::fmt)
