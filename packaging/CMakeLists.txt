# All that is installed beside the program and the libraries, and the .deb.

# The CMake package. The build folder gets one too, so that jobs can be built with no installation.
include(CMakePackageConfigHelpers)
set(package "${PROJECT_BINARY_DIR}/${UNDERSTUDY_PACKAGE_FOLDER}")
write_basic_package_version_file("${package}/UnderstudyConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
set(files UnderstudyConfig.cmake ../cmake/Dependencies.cmake ../cmake/Devices.cmake)
foreach(file IN LISTS files)
  configure_file(${file} "${package}" COPYONLY)
endforeach()
install(TARGETS understudy_api EXPORT UnderstudyTargets
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
export(EXPORT UnderstudyTargets NAMESPACE Understudy:: FILE "${package}/UnderstudyTargets.cmake")
install(EXPORT UnderstudyTargets NAMESPACE Understudy:: DESTINATION "${UNDERSTUDY_PACKAGE_FOLDER}")
install(FILES ${files} "${package}/UnderstudyConfigVersion.cmake"
        DESTINATION "${UNDERSTUDY_PACKAGE_FOLDER}")
install(DIRECTORY ../include/understudy TYPE INCLUDE)
install(TARGETS understudy)

# The man page takes its options from the program's --help, and so does the completion.
add_custom_command(OUTPUT understudy.1
  COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/man_page.sh" $<TARGET_FILE:understudy> understudy.1
  DEPENDS understudy man_page.sh man_page.awk understudy.1.in COMMENT "Writing the man page" VERBATIM)
add_custom_target(understudy_man_page ALL DEPENDS understudy.1)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/understudy.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES completion.sh RENAME understudy
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")

set(manual "${CMAKE_INSTALL_DATADIR}/doc/understudy")
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION "${manual}")
install(DIRECTORY ../docs ../examples DESTINATION "${manual}")

# The libraries are static, so a job needs the development packages of all that they link to.
file(STRINGS linked_packages.txt linked)
# No program links to libcurl: it is loaded by the first request to S3.
list(APPEND linked libcurl4)
list(JOIN linked ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++, make")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_PACKAGE_CONTACT "The Understudy project")
set(CPACK_PACKAGE_DESCRIPTION "Runs graph analytics, model training and simulation on one machine or a cluster.
A crashed worker is restarted and replays its log, and the result keeps its bits.
This holds the program, and the library and headers for writing jobs in C++20.")
set(CPACK_GENERATOR DEB)
include(CPack)
