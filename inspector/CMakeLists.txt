# The inspector: `treejit-viewer` natively, and the module `inspector` under Emscripten.
set(TREEJIT_IMGUI "" CACHE PATH "Dear ImGui's sources")
set(TREEJIT_FONTS "" CACHE STRING "The font files, in the order of FontFile in ui/fonts.h")

treejit_sources(model_sources model)
add_library(treejit_inspector_model STATIC ${model_sources})
target_include_directories(treejit_inspector_model PUBLIC .)
target_link_libraries(treejit_inspector_model PUBLIC treejit_formats PRIVATE treejit_warnings)
treejit_precompile(SOURCES ${model_sources})
if(TARGET treejit_tests)
  target_link_libraries(treejit_tests PRIVATE treejit_inspector_model)
endif()

if(NOT TREEJIT_IMGUI)
  return()
endif()

set(imgui_sources imgui.cpp imgui_draw.cpp imgui_tables.cpp imgui_widgets.cpp
  misc/cpp/imgui_stdlib.cpp backends/imgui_impl_glfw.cpp backends/imgui_impl_opengl3.cpp)
list(TRANSFORM imgui_sources PREPEND ${TREEJIT_IMGUI}/)
add_library(treejit_imgui STATIC ${imgui_sources})
target_include_directories(treejit_imgui PRIVATE .)
target_include_directories(treejit_imgui SYSTEM
  PUBLIC ${TREEJIT_IMGUI} ${TREEJIT_IMGUI}/backends ${TREEJIT_IMGUI}/misc/cpp)
target_compile_definitions(treejit_imgui
  PUBLIC IMGUI_USER_CONFIG="ui/imgui_config.h" GLFW_INCLUDE_NONE)
target_compile_options(treejit_imgui PRIVATE -w -fno-sanitize=all)

treejit_sources(view_sources ui panels)
list(APPEND view_sources platform/window.cpp)
add_library(treejit_inspector STATIC ${view_sources})
target_link_libraries(treejit_inspector
  PUBLIC treejit_inspector_model treejit_imgui PRIVATE treejit_warnings)
treejit_precompile(SOURCES ${view_sources})

if(EMSCRIPTEN)
  target_compile_definitions(treejit_imgui PRIVATE IMGUI_IMPL_OPENGL_ES3)
  # Their loops visit every element of a tensor, and every vertex of a frame.
  set_property(SOURCE model/elements.cpp ${TREEJIT_IMGUI}/imgui_draw.cpp PROPERTY COMPILE_OPTIONS -O2)

  treejit_add_module(inspector treejit_inspector platform/browser.cpp)
  target_link_options(inspector_dev PRIVATE -sUSE_GLFW=3 -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2)
  return()
endif()

# The fonts go into the program, so that it is one file.
set(arrays "")
set(cases "")
set(index 0)
foreach(font IN LISTS TREEJIT_FONTS)
  string(APPEND arrays "static const unsigned char font${index}[] = {\n#embed \"${font}\"\n};\n")
  string(APPEND cases "  if (index == ${index}) return font${index};\n")
  math(EXPR index "${index} + 1")
endforeach()
file(CONFIGURE OUTPUT fonts.cpp CONTENT [[
#include <span>
@arrays@
namespace treejit::inspector {
std::span<const unsigned char> embeddedFont(int index) {
@cases@  return {};
}
}
]])
set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/fonts.cpp PROPERTY COMPILE_OPTIONS -w)

find_package(glfw3 REQUIRED)
target_link_libraries(treejit_imgui PUBLIC glfw ${CMAKE_DL_LIBS})
treejit_sources(run_sources run)
treejit_precompile(SOURCES ${run_sources})
add_executable(treejit-viewer platform/desktop.cpp ${run_sources} ${CMAKE_CURRENT_BINARY_DIR}/fonts.cpp)
target_link_libraries(treejit-viewer PRIVATE treejit_inspector treejit treejit_warnings)
set_target_properties(treejit-viewer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
