# What `find_package(Understudy)` reads. It defines the target Understudy::understudy and the
# function understudy_build_for_devices.

if(TARGET Understudy::understudy)
  return()
endif()

# Cap'n Proto's package runs C checks.
enable_language(C)

# In a function, so that the caller's variables, such as Boost_LIBRARIES, stay as they are.
function(understudy_find_dependencies)
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Dependencies.cmake")
endfunction()
understudy_find_dependencies()

include("${CMAKE_CURRENT_LIST_DIR}/Devices.cmake")
understudy_find_cuda()

include("${CMAKE_CURRENT_LIST_DIR}/UnderstudyTargets.cmake")
