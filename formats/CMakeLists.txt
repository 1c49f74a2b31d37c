understudy_folder(formats
  SOURCES
    mapped_file.cpp
  PRIVATE fmt::fmt)
