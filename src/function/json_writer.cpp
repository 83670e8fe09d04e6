#include "function/json_writer.h"

#include <cmath>
#include <utility>

#include "base/text.h"
#include "nest/path.h"

namespace treejit {

JsonWriter& JsonWriter::raw(const char* key, const char* json) {
  if (*key != '\0') out_.append("\"").append(key).append("\":");
  out_.append(json);
  if (out_.back() != '{' && out_.back() != '[') out_ += ',';
  return *this;
}

JsonWriter& JsonWriter::close(const char* bracket) {
  if (out_.ends_with(',')) out_.pop_back();
  return raw("", bracket);
}

JsonWriter& JsonWriter::text(const char* key, std::string_view text) {
  return raw(key, quotedText(text).c_str());
}

JsonWriter& JsonWriter::integer(const char* key, int64_t number) {
  return raw(key, cat(number).c_str());
}

JsonWriter& JsonWriter::time(const char* key, double milliseconds) {
  return raw(key, cat(static_cast<int64_t>(std::rint(milliseconds * 1e6)), "e-6").c_str());
}

std::string JsonWriter::finish() {
  out_.pop_back();
  return std::move(out_);
}

}  // namespace treejit
