# All that a program of jobs links to.
add_library(understudy_library INTERFACE)
add_library(Understudy::understudy ALIAS understudy_library)
target_link_libraries(understudy_library INTERFACE understudy_graph understudy_cli)
set_target_properties(understudy_library PROPERTIES EXPORT_NAME understudy)
understudy_install(understudy_library)

add_executable(understudy main.cpp)
target_link_libraries(understudy PRIVATE Understudy::understudy)
understudy_own_code(understudy)
understudy_build_for_devices(understudy)
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(understudy PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
