# Runs as a wheel is installed, and copies into it the libraries that the module and the program
# need, except the C and C++ runtimes. Each copy gets a name of its own, because the interpreter may
# have loaded another version of the same library, such as OpenSSL.

set(package "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/understudy")
set(module "${package}/${module}")
set(program "${package}/bin/understudy")
file(GET_RUNTIME_DEPENDENCIES MODULES "${module}" EXECUTABLES "${program}"
     PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc[+][+]))[.]so"
     RESOLVED_DEPENDENCIES_VAR libraries)

function(patch file)
  execute_process(COMMAND "${patchelf}" ${ARGN} "${file}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Debian keeps each library's licence under the name of its package.
function(copy_licence library)
  cmake_path(GET library FILENAME name)
  execute_process(COMMAND dpkg-query --search "*/${name}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" owner "${owner}")
  if(EXISTS "/usr/share/doc/${owner}/copyright")
    file(COPY_FILE "/usr/share/doc/${owner}/copyright" "${package}/lib/licenses/${owner}")
  endif()
endfunction()

file(MAKE_DIRECTORY "${package}/lib/licenses")
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  string(REGEX REPLACE "[.]so" "-understudy.so" new_name "${name}")
  file(COPY_FILE "${library}" "${package}/lib/${new_name}")
  patch("${package}/lib/${new_name}" --set-soname "${new_name}")
  copy_licence("${library}")
  list(APPEND copies "${package}/lib/${new_name}")
  list(APPEND renames --replace-needed "${name}" "${new_name}")
endforeach()

foreach(file IN LISTS copies module program)
  cmake_path(GET file PARENT_PATH folder)
  file(RELATIVE_PATH to_libraries "${folder}" "${package}/lib")
  patch("${file}" ${renames})
  patch("${file}" --set-rpath "$ORIGIN/${to_libraries}")
endforeach()
