// A file as text, for `treejit show` (web/cli/).
#include "formats/report.h"

#include <emscripten/bind.h>

#include <memory>
#include <string>

#include "bindings/formats/host_source.h"

namespace treejit {
namespace {

std::string reportOnFile(const emscripten::val& bytes, const std::string& name) {
  return reportOn(capture::openFile(std::make_shared<HostSource>(bytes), name));
}

}  // namespace

EMSCRIPTEN_BINDINGS(report) { emscripten::function("reportOnFile", &reportOnFile); }

}  // namespace treejit
