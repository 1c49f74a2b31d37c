understudy_folder(graph
  PUBLIC understudy_base understudy_kernels
  PRIVATE understudy_formats fmt::fmt PkgConfig::xxhash)
