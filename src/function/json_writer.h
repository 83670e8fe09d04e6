// Writes JSON, for the main WebAssembly module, which has no room for a library.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace treejit {

// A key needs no escapes. An empty one is for an item of an array, or for the outermost value.
class JsonWriter {
 public:
  // `json` is a whole value, or a bracket that opens one.
  JsonWriter& raw(const char* key, const char* json);
  JsonWriter& close(const char* bracket);
  JsonWriter& text(const char* key, std::string_view text);
  JsonWriter& integer(const char* key, int64_t number);
  // To the nanosecond.
  JsonWriter& time(const char* key, double milliseconds);

  std::string finish();

 private:
  // Each value has a comma after it, which a closing bracket takes back.
  std::string out_;
};

}  // namespace treejit
