understudy_folder(messages
  SOURCES batch.cpp checksum.cpp failure.cpp
  PRIVATE PkgConfig::xxhash)
