understudy_test(vertex SOURCES blocks.cpp vertex_test.cpp LIBRARIES Understudy::understudy)
# The cost of a superstep is counted in basic blocks: see blocks.hpp.
set_source_files_properties(vertex_test.cpp PROPERTIES
                            COMPILE_OPTIONS "-O1;-fsanitize-coverage=trace-pc")
