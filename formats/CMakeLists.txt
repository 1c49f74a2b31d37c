understudy_folder(formats
  SOURCES
    # From files to plain bytes.
    archives.cpp compression.cpp content.cpp draft_file.cpp encodings.cpp foreign_formats.cpp mapped_file.cpp
    part_files.cpp source.cpp unpack.cpp
    # Lines, records and cells.
    bad_records.cpp cells.cpp delimiter.cpp detection.cpp dialect.cpp numpy_array.cpp records.cpp
    text_lines.cpp
    # Graphs.
    adjacency_list.cpp declarations.cpp edge_dialect.cpp edge_doubts.cpp edge_list.cpp
    edge_names.cpp entry_headers.cpp entry_list.cpp graph_files.cpp graph_reader.cpp id_census.cpp
    id_reader.cpp metis.cpp numpy_edges.cpp plain_lines.cpp
    # Tables and matrices.
    input.cpp inspection.cpp numpy_table.cpp sparse_matrix.cpp table_dialect.cpp table_doubts.cpp
    table_reader.cpp table_rows.cpp
    # Results.
    aligned.cpp escapes.cpp id_columns.cpp result_encoder.cpp result_format.cpp
  PRIVATE understudy_kernels fmt::fmt PkgConfig::archive PkgConfig::xxhash PkgConfig::zlib
  HEADERS FastFloat::fast_float)
