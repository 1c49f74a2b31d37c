understudy_folder(formats
  SOURCES
    edge_list.cpp escapes.cpp foreign_formats.cpp mapped_file.cpp plain_lines.cpp result_encoder.cpp
    result_format.cpp
    text_lines.cpp
    cells.cpp input.cpp matrix_market.cpp table_dialect.cpp table_reader.cpp table_rows.cpp
  PRIVATE understudy_kernels FastFloat::fast_float fmt::fmt)
