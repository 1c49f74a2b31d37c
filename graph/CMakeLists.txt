understudy_folder(graph
  SOURCES graph.cpp graph_actor.cpp graph_input.cpp id_keys.cpp in_edges.cpp load.cpp load_note.cpp
          numbering.cpp published.cpp reload.cpp routing.cpp share.cpp
  PUBLIC understudy_kernels
  PRIVATE understudy_formats fmt::fmt)
