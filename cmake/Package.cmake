# The public headers and the CMake package. Each library installs itself where it is defined.

include(CMakePackageConfigHelpers)
set(package "${CMAKE_INSTALL_LIBDIR}/cmake/Understudy")

install(DIRECTORY include/understudy TYPE INCLUDE)
install(TARGETS understudy_api EXPORT UnderstudyTargets
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT UnderstudyTargets NAMESPACE Understudy:: DESTINATION "${package}")
write_basic_package_version_file(UnderstudyConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/UnderstudyConfig.cmake cmake/Dependencies.cmake cmake/Devices.cmake
              "${PROJECT_BINARY_DIR}/UnderstudyConfigVersion.cmake"
        DESTINATION "${package}")
