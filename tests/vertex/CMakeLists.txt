understudy_test(vertex SOURCES blocks.cpp vertex_test.cpp LIBRARIES Understudy::understudy)
# The cost of a superstep is counted in basic blocks: see blocks.hpp.
set_source_files_properties(vertex_test.cpp PROPERTIES
                            COMPILE_OPTIONS "-O1;-fsanitize-coverage=trace-pc")

add_test(NAME a_vertex_message_must_be_copyable
  COMMAND "${CMAKE_CXX_COMPILER}" -std=c++20 -fsyntax-only "-I${PROJECT_SOURCE_DIR}/include"
          "${CMAKE_CURRENT_SOURCE_DIR}/unfit_message.cpp")
set_tests_properties(a_vertex_message_must_be_copyable PROPERTIES
                     PASS_REGULAR_EXPRESSION "error[^\n]*a message must be trivially copyable")
