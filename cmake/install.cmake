# `cmake --install` gives treejit-run, and the library for find_package(treejit).
include(GNUInstallDirs)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/treejit)

# Users write <treejit/treejit.h>, in this build too.
set(public_headers ${PROJECT_BINARY_DIR}/public)
file(CONFIGURE OUTPUT ${public_headers}/treejit/treejit.h CONTENT [[#include "native/treejit.h"]])
target_include_directories(treejit INTERFACE
  $<BUILD_INTERFACE:${public_headers}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
if(TREEJIT_SANITIZE)
  target_link_options(treejit INTERFACE $<INSTALL_INTERFACE:-fsanitize=address$<COMMA>undefined>)
endif()

set_target_properties(treejit-run PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS treejit-run)
install(TARGETS treejit treejit_formats treejit_core treejit_zlib treejit_warnings EXPORT treejit)
if(MPI_C_FOUND)
  set_target_properties(treejit-run-ranks PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS treejit-run-ranks)
  install(TARGETS treejit_ranks EXPORT treejit)
endif()
install(EXPORT treejit NAMESPACE treejit:: FILE treejit-targets.cmake DESTINATION ${package_folder})
configure_file(cmake/treejit-config.cmake.in treejit-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/treejit-config.cmake DESTINATION ${package_folder})

# Installed headers include each other as "treejit/...", so that a user's own "base/error.h" is
# never taken for ours.
install(CODE "
  set(sources [[${PROJECT_SOURCE_DIR}/src]])
  set(public [[${public_headers}/treejit/treejit.h]])
  set(folder [[${CMAKE_INSTALL_INCLUDEDIR}/treejit]])")
install(CODE [[
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  function(install_header source name)
    file(READ ${source} text)
    string(REPLACE "#include \"" "#include \"treejit/" text "${text}")
    file(WRITE $ENV{DESTDIR}${folder}/${name} "${text}")
  endfunction()
  install_header(${public} treejit.h)
  file(GLOB_RECURSE headers RELATIVE ${sources} ${sources}/*.h)
  list(FILTER headers EXCLUDE REGEX "^(bindings|cli)/")
  foreach(header IN LISTS headers)
    install_header(${sources}/${header} ${header})
  endforeach()]])

# Built on request. It is here so that editors and linters know its flags.
add_executable(treejit_example EXCLUDE_FROM_ALL examples/native/fit.cpp)
target_link_libraries(treejit_example PRIVATE treejit::treejit treejit_warnings)
