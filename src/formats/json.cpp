#include "formats/json.h"

#include <algorithm>
#include <array>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>
#include <vector>

#include "base/error.h"
#include "nest/path.h"
#include "nest/unicode.h"

namespace treejit {
namespace {

using Json = nlohmann::json;
constexpr std::string_view blanks = " \t\r\n";

struct SpecialNumber {
  std::string_view text;
  double value;
};

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::array specialNumbers{
    SpecialNumber{"NaN", std::numeric_limits<double>::quiet_NaN()},
    SpecialNumber{"Infinity", infinity},
    SpecialNumber{"-Infinity", -infinity},
};

// The parser is strict, so each special number becomes a 0 and spaces, which keeps the columns of
// its messages right. They are found again by their place among all numbers.
std::map<size_t, SpecialNumber> maskSpecialNumbers(std::string& text) {
  std::map<size_t, SpecialNumber> masked;
  size_t numbers = 0;
  for (size_t next = 0; next < text.size(); ++next) {
    if (text[next] == '"') {
      for (++next; next < text.size() && text[next] != '"'; ++next) next += text[next] == '\\';
    } else if (std::string_view("-0123456789NI").find(text[next]) != std::string_view::npos) {
      const size_t length = std::min(text.find_first_of(",]} \t\r\n", next), text.size()) - next;
      for (const SpecialNumber& special : specialNumbers) {
        if (text.compare(next, length, special.text) != 0) continue;
        text.replace(next, length, length, ' ')[next] = '0';
        masked.emplace(numbers, special);
      }
      ++numbers;
      next += length - 1;
    }
  }
  return masked;
}

// JSON.stringify writes half of a pair, as in a string that was cut, and the parser refuses it.
void replaceLoneSurrogates(std::string& text) {
  const auto isHalf = [&](size_t at, std::string_view secondDigits) {
    return at + 6 <= text.size() && text.compare(at, 2, "\\u") == 0 &&
           (text[at + 2] | 0x20) == 'd' &&
           secondDigits.find(text[at + 3]) != std::string_view::npos;
  };
  for (size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
    if (isHalf(at, "89abAB") && isHalf(at + 6, "cdefCDEF")) {
      at += 6;
    } else if (isHalf(at, "89abcdefABCDEF")) {
      text.replace(at + 2, 4, "fffd");
    }
  }
}

// The parser words its message in terms of grammar. These are the usual causes.
std::string_view remedyFor(std::string_view message, bool hasLines) {
  const auto has = [&](std::string_view part) { return message.find(part) != std::string::npos; };
  if (has("UTF-8")) return " Save the file as UTF-8.";
  if (message.ends_with("/'") || message.ends_with("#'")) return " JSON has no comments.";
  if (message.ends_with("`'")) return " Remove the Markdown fence.";
  if (has("unexpected ']'") || has("unexpected '}'")) return " Is there a trailing comma?";
  if (has("after backslash")) return " Write a backslash twice.";
  if (has("expected end of input")) return " Put several values in an array, or one on each line.";
  if (has("invalid literal")) {
    return " Keys and text take straight double quotes; true, false and null are in lower case.";
  }
  if (!has("unexpected end")) return "";
  return hasLines ? " JSON Lines have one whole value on each line." : " Was the file cut short?";
}

// Receives the parser's events, whose names it dictates. No tree of values is ever built.
class DocumentBuilder {
 public:
  explicit DocumentBuilder(FileFormat format) : document_{.format = format} {
    if (format == FileFormat::JsonLines) structure_.open(NodeKind::Array);
  }

  // `line` is where the text is in a file of JSON Lines.
  void parse(std::string_view original, size_t line = 0) {
    std::string text(original);
    replaceLoneSurrogates(text);
    specials_ = maskSpecialNumbers(text);
    numbers_ = 0;
    line_ = line;
    // The parser would take a zero byte for the end.
    if (text.find('\0') != std::string::npos) {
      fail(ErrorKind::Format,
           "the file is not safetensors, npy or npz, and has zero bytes, which "
           "JSON cannot. If it is text, save it as UTF-8.");
    }
    Json::sax_parse(text, this);
  }

  Document finish() {
    if (document_.format == FileFormat::JsonLines) structure_.close();
    document_.structure = structure_.finish();
    return std::move(document_);
  }

  // NOLINTBEGIN(readability-identifier-naming)
  bool null() { return leaf({.text = "null"}); }
  bool boolean(bool value) {
    return leaf(
        {.kind = LeafKind::Boolean, .number = value ? 1.0 : 0, .text = value ? "true" : "false"});
  }
  bool number_integer(int64_t value) {
    // Only a number with a minus sign comes here.
    return value == 0 ? number(-0.0, "-0") : number(static_cast<double>(value), cat(value));
  }
  bool number_unsigned(uint64_t value) {
    return number(static_cast<double>(value), std::to_string(value));
  }
  bool number_float(double value, const std::string& text) { return number(value, text); }
  bool string(const std::string& text) { return leaf({.kind = LeafKind::String, .text = text}); }
  static bool binary(const Json::binary_t& /*bytes*/) { return false; }

  bool start_array(size_t /*length*/) { return open(NodeKind::Array); }
  bool start_object(size_t /*length*/) { return open(NodeKind::Object); }
  bool end_array() { return close(); }
  bool end_object() { return close(); }
  bool key(const std::string& name) {
    const auto [stored, isNew] = keys_.back().insert(name);
    if (!isNew) {
      fail(ErrorKind::Format, line_ > 0 ? cat("line ", line_, ": ") : "", "the key ",
           quotedText(name), " appears twice in one object. Remove or rename one.");
    }
    structure_.key(*stored);
    return true;
  }

  [[nodiscard]] bool parse_error(size_t /*position*/, const std::string& /*token*/,
                                 const Json::exception& error) const {
    // "[json.exception.parse_error.101] parse error at line 1, column 2: ..."
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);
    const std::string_view preamble = line_ > 0 ? "parse error at line 1, " : "parse error at ";
    if (cause.starts_with(preamble)) cause.remove_prefix(preamble.size());
    // The message quotes the input, which may be long and not UTF-8.
    std::string shown;
    while (!cause.empty() && shown.size() < 300) appendCodePoint(shown, takeCodePoint(cause));
    fail(ErrorKind::Format, "invalid JSON: ", line_ > 0 ? cat("line ", line_, ", ") : "", shown,
         ".", remedyFor(shown, line_ > 0));
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  bool leaf(StoredLeaf value) {
    structure_.leaf();
    document_.leaves.push_back(std::move(value));
    return true;
  }

  bool number(double value, std::string text) {
    if (const auto found = specials_.find(numbers_++); found != specials_.end()) {
      value = found->second.value;
      text = found->second.text;
    }
    return leaf({.kind = LeafKind::Number, .number = value, .text = std::move(text)});
  }

  bool open(NodeKind kind) {
    structure_.open(kind);
    keys_.emplace_back();
    return true;
  }

  bool close() {
    structure_.close();
    keys_.pop_back();
    return true;
  }

  Document document_;
  StructureBuilder structure_;
  std::vector<std::set<std::string>> keys_;
  std::map<size_t, SpecialNumber> specials_;
  size_t numbers_ = 0;
  size_t line_ = 0;
};

std::string fromUtf16(std::string_view bytes) {
  const bool isBigEndian = bytes.front() == '\xfe';
  const auto unitAt = [&](size_t offset) {
    const auto unit = static_cast<uint16_t>(littleEndian(bytes, offset, 2));
    return static_cast<char32_t>(isBigEndian ? __builtin_bswap16(unit) : unit);
  };
  std::string text;
  for (size_t next = 2; next < bytes.size(); next += 2) {
    char32_t codePoint = unitAt(next);
    if (codePoint >> 10U == 0xD800U >> 10U && unitAt(next + 2) >> 10U == 0xDC00U >> 10U) {
      next += 2;
      codePoint = 0x10000 + ((codePoint - 0xD800) << 10U) + (unitAt(next) - 0xDC00);
    }
    appendCodePoint(text, codePoint);
  }
  return text;
}

bool startsWithWholeLine(std::string_view text) {
  const size_t end = text.find_first_of("\r\n", text.find_first_not_of(blanks));
  if (text.find_first_not_of(blanks, end) == std::string_view::npos) return false;
  try {
    readJson(text.substr(0, end));
    return true;
  } catch (const Error&) {
    return false;
  }
}

Document readJsonLines(std::string_view text) {
  DocumentBuilder builder(FileFormat::JsonLines);
  for (size_t line = 1; !text.empty(); ++line) {
    const std::string_view value = text.substr(0, text.find_first_of("\r\n"));
    if (value.find_first_not_of(blanks) != std::string_view::npos) builder.parse(value, line);
    text.remove_prefix(value.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  }
  return builder.finish();
}

}  // namespace

Document readJson(std::string_view text) {
  DocumentBuilder builder(FileFormat::Json);
  builder.parse(text);
  return builder.finish();
}

Document readJsonFile(std::string bytes, bool hasLines) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) bytes = fromUtf16(bytes);
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  return hasLines || startsWithWholeLine(bytes) ? readJsonLines(bytes) : readJson(bytes);
}

std::string metadataJson(const Metadata& metadata) {
  const auto member = [](const auto& entry) {
    return cat(quotedText(entry.first), ":", quotedText(entry.second));
  };
  return cat("{", join(metadata, ",", member), "}");
}

Metadata metadataAt(const Document& json, NodeId node) {
  Metadata metadata;
  const Structure& structure = json.structure;
  if (structure.isLeaf(node) && json.leafAt(node)->kind == LeafKind::Null) return metadata;
  if (structure.kind(node) != NodeKind::Object) {
    fail(ErrorKind::Format, "the file's metadata is not an object of strings.");
  }
  for (const NodeId child : structure.children(node)) {
    const std::string_view name = structure.key(child).text;
    const StoredLeaf* leaf = json.leafAt(child);
    if (leaf == nullptr)
      fail(ErrorKind::Format, "the metadata ", quotedText(name), " is no string.");
    metadata.emplace(name, leaf->text);
  }
  return metadata;
}

}  // namespace treejit
