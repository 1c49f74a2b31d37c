understudy_folder(formats
  SOURCES
    edge_list.cpp foreign_formats.cpp mapped_file.cpp plain_lines.cpp result_format.cpp
    text_lines.cpp
  PRIVATE fmt::fmt)
