understudy_folder(formats
  PUBLIC understudy_base
  PRIVATE understudy_kernels fmt::fmt PkgConfig::archive PkgConfig::xxhash PkgConfig::zlib
  HEADERS FastFloat::fast_float)
