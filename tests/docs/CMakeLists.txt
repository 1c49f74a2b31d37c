add_library(understudy_docs_fragments OBJECT fragments.cpp)
target_link_libraries(understudy_docs_fragments PRIVATE understudy_api Boost::unit_test_framework)
understudy_own_code(understudy_docs_fragments)

foreach(check blocks options links messages)
  understudy_test_entry(docs_${check} bash "${CMAKE_CURRENT_SOURCE_DIR}/docs.sh" ${check}
                        "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endforeach()
