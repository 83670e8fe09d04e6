# Precompiled third-party headers. They live in the per-user cache, because CMake's own embed the
# checkout's path, which would keep checkouts from sharing ccache's entries.
set(TREEJIT_STANDARD_HEADERS
  algorithm array bit cmath cstddef cstdint cstring functional limits map memory numeric optional
  span string string_view tuple unordered_map unordered_set utility variant vector)

# treejit_precompile(SOURCES files... [HEADERS names...]): the standard headers, and `names`.
function(treejit_precompile)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "" "SOURCES;HEADERS")
  if(NOT TREEJIT_CACHE OR NOT given_SOURCES)
    return()
  endif()
  set(headers ${TREEJIT_STANDARD_HEADERS} ${given_HEADERS})
  set(command ${CMAKE_CXX_COMPILER} -std=c++20 ${TREEJIT_FLAGS} -fpch-instantiate-templates
    -Xclang -fno-pch-timestamp -c -x c++-header)
  string(SHA256 key "${command};${headers}")
  string(SUBSTRING ${key} 0 16 key)
  set(header ${TREEJIT_CACHE}/headers/${key}.h)

  file(LOCK ${header}.lock GUARD FUNCTION)
  if(NOT EXISTS ${header}.pch)
    list(TRANSFORM headers REPLACE "(.+)" "#include <\\1>\n")
    file(WRITE ${header} ${headers})
    execute_process(COMMAND ${command} ${header} -o ${header}.pch COMMAND_ERROR_IS_FATAL ANY)
  endif()
  set_property(SOURCE ${given_SOURCES} APPEND PROPERTY COMPILE_OPTIONS
    -Xclang -include-pch -Xclang ${header}.pch)
endfunction()
