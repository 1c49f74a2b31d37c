understudy_folder(base PRIVATE fmt::fmt PkgConfig::xxhash)
