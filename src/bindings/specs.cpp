// What web/spec asks of specs.
#include <emscripten/bind.h>

#include <string>

#include "bindings/recording.h"

namespace treejit::bindings {
namespace {

// Takes two specs.
uintptr_t relaxSpecs() {
  Request request;
  const Spec left = request.spec();
  const Spec relaxed = relax(left, request.spec());
  return Reply().spec(relaxed).address();
}

std::string spellSpec() { return Request().spec().text(); }

// Within a trace, the request may hold symbolic sizes, and a check guards what it assumes of them.
struct Check {
  Check(bool demandsSubtype, bool isTraced)
      : request(isTraced ? &innermostRecording().sizes : nullptr),
        checker(demandsSubtype ? SpecChecker::Demand::Subtype : SpecChecker::Demand::Compatible,
                isTraced ? &innermostRecording().graph().symbols() : nullptr) {
    if (isTraced) innermostRecording().graph().symbols().setCause("a check against a spec");
  }

  Request request;
  SpecChecker checker;
};

// Takes the expected spec and the actual one.
bool specFits(bool demandsSubtype, bool isTraced) {
  Check check(demandsSubtype, isTraced);
  const Spec expected = check.request.spec();
  return check.checker.mismatch(expected, check.request.spec()).empty();
}

// Takes the expected signature and the actual one.
void requireSignatureFit(bool isTraced, const std::string& root, const std::string& remedy) {
  Check check(false, isTraced);
  const Signature expected = check.request.signature();
  requireFit(expected, check.request.signature(), check.checker, root, remedy);
}

}  // namespace

EMSCRIPTEN_BINDINGS(specs) {
  emscripten::function("relaxSpecs", &relaxSpecs);
  emscripten::function("spellSpec", &spellSpec);
  emscripten::function("specFits", &specFits);
  emscripten::function("requireSignatureFit", &requireSignatureFit);
}

}  // namespace treejit::bindings
