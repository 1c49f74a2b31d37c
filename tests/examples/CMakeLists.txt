set(here "${CMAKE_CURRENT_SOURCE_DIR}")

foreach(name first_job word_count monte_carlo conjugate_gradients from_code
             vertex_pagerank shortest_paths k_core hierarchy own_kernel implicit_heat minibatch_training)
  add_test(NAME example_${name} COMMAND bash "${here}/answers.sh" ${name} $<TARGET_FILE:${name}>)
endforeach()

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES TIMEOUT 900)

# understudy_misuse(NAME EXPECTED): with that macro defined, misuse.cpp must give this message.
function(understudy_misuse name expected)
  string(TOUPPER ${name} macro)
  add_test(NAME misuse_${name}
    COMMAND "${CMAKE_CXX_COMPILER}" -std=c++20 -fsyntax-only -D${macro}
            "-I${PROJECT_SOURCE_DIR}/include" "${here}/misuse.cpp")
  set_tests_properties(misuse_${name} PROPERTIES
                       PASS_REGULAR_EXPRESSION "error: static.assert[^\n]*${expected}")
endfunction()
understudy_misuse(message_with_a_string "a message must be trivially copyable")
understudy_misuse(vertex_message_with_a_string "a message must be trivially copyable")
understudy_misuse(state_without_save_and_load "give it a save and load pair")
understudy_misuse(unordered_state "use std::map or std::set")
understudy_misuse(inbox_of_another_type "needs T among the types in Actor")
