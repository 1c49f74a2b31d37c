find_package(Eigen3 3.4 REQUIRED NO_MODULE)

# tests/examples checks their answers.
foreach(name first_job word_count monte_carlo conjugate_gradients from_code
             vertex_pagerank shortest_paths k_core hierarchy own_kernel implicit_heat minibatch_training)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE Understudy::understudy)
  understudy_own_code(${name})
endforeach()
target_link_libraries(conjugate_gradients PRIVATE Eigen3::Eigen)
understudy_build_for_devices(own_kernel)

# tests/packaging builds project/ as a user does. Here it is only for the lint.
add_library(example_project OBJECT EXCLUDE_FROM_ALL project/main.cpp project/test.cpp)
set_target_properties(example_project PROPERTIES UNITY_BUILD OFF)
target_link_libraries(example_project PRIVATE understudy_api)
understudy_own_code(example_project)
