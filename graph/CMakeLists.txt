understudy_folder(graph
  SOURCES edge_builder.cpp graph.cpp graph_actor.cpp graph_input.cpp id_keys.cpp load.cpp load_note.cpp
          numbering.cpp partition_builder.cpp published.cpp reload.cpp routing.cpp share.cpp
          text_keys.cpp text_numbering.cpp vertex_graph.cpp
          components.cpp frontier.cpp mirrored.cpp oriented.cpp out_edges.cpp triangles.cpp
          vertex_parameter.cpp
  PUBLIC understudy_kernels
  PRIVATE understudy_formats fmt::fmt PkgConfig::xxhash)
