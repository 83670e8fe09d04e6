#include "formats/npy.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/checked.h"
#include "base/error.h"
#include "formats/extent.h"
#include "nest/path.h"

namespace treejit {
namespace {

constexpr uint64_t maxNpyHeaderBytes = 1U << 20U;

// In the order of DType.
constexpr std::array<std::string_view, dtypeCount> dtypeCodes{
    "b1", "u1", "i4", "u4", "i8", "f4", "f8", "c8", "c16", "i1", "i2", "u2", "u8", "f2", "V2"};

struct Header {
  std::optional<std::string> dtype;
  std::optional<bool> isFortranOrder;
  std::optional<std::vector<int64_t>> shape;
  bool hasFields = false;
};

// {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }, with keys in any order.
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  Header parse() {
    Header header;
    expect("{");
    while (!accept("}")) {
      const std::string key = quoted();
      expect(":");
      if (key == "descr") {
        if (accept("[")) return {.hasFields = true};
        header.dtype = quoted();
      } else if (key == "fortran_order") {
        header.isFortranOrder = accept("True");
        if (!*header.isFortranOrder) expect("False");
      } else if (key == "shape") {
        header.shape = sizes();
      } else {
        refuse("the key 'descr', 'fortran_order' or 'shape'");
      }
      accept(",");
    }
    return header;
  }

 private:
  [[noreturn]] void refuse(std::string_view expected) const {
    fail(ErrorKind::Format, "the npy header is damaged: expected ", expected, " before ",
         quotedText(rest_.substr(0, 20)), ".");
  }

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse(token);
  }

  std::string quoted() {
    const bool isDouble = accept("\"");
    if (!isDouble) expect("'");
    const std::string text(rest_.substr(0, rest_.find(isDouble ? '"' : '\'')));
    rest_.remove_prefix(text.size());
    expect(isDouble ? "\"" : "'");
    return text;
  }

  std::vector<int64_t> sizes() {
    std::vector<int64_t> shape;
    expect("(");
    while (!accept(")")) {
      int64_t size = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
      if (error != std::errc()) refuse("a size");
      rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
      shape.push_back(size);
      accept("L");  // Python 2 wrote long integers so.
      accept(",");
    }
    return shape;
  }

  std::string_view rest_;
};

std::string whyUnreadable(std::string_view code) {
  if (code.starts_with('O')) {
    return "the array holds pickled Python objects, which could run code and are never opened. "
           "Save arrays of numbers, one by one.";
  }
  const bool isText = code.starts_with('U') || code.starts_with('S');
  return cat("treejit has no dtype for NumPy's ", quotedText(code), isText ? " (text)" : "",
             ". Save the array as booleans or as numbers of up to 64 bits.");
}

void requireSize(uint64_t needed, uint64_t present) {
  if (needed == present) return;
  fail(ErrorKind::Format, "the array's shape and dtype need ", needed, " bytes, but ", present,
       " follow its header. ",
       present < needed ? "The file was cut short: download or save it again."
                        : "If several arrays were saved to one file, use numpy.savez.");
}

}  // namespace

void addNpyLeaf(Document& document, const ByteSource& source, const Extent& extent) {
  const std::string start = readExtentStart(source, extent, std::min<uint64_t>(extent.size, 12));
  if (!start.starts_with(npyMagic)) fail(ErrorKind::Format, "the data is not in npy format.");
  const uint64_t version = littleEndian(start, npyMagic.size(), 1);
  if (version < 1 || version > 3) {
    fail(ErrorKind::Format, "the npy version is ", version, ", and treejit reads 1 to 3.");
  }
  const size_t textStart = version == 1 ? 10 : 12;
  const uint64_t dataStart = textStart + littleEndian(start, 8, textStart - 8);
  if (dataStart > std::min(extent.size, maxNpyHeaderBytes)) {
    fail(ErrorKind::Format, "the npy header claims ", dataStart,
         " bytes: the file was cut short or is damaged.");
  }
  const Header header =
      HeaderParser(readExtentStart(source, extent, dataStart).substr(textStart)).parse();
  if (header.hasFields) {
    document.leaves.push_back(
        {.kind = LeafKind::Unreadable,
         .text =
             "the array has named fields. Save each as an array of its own, with numpy.savez."});
    return;
  }
  if (!header.dtype || !header.isFortranOrder || !header.shape) {
    fail(ErrorKind::Format, "the npy header lacks 'descr', 'fortran_order' or 'shape'.");
  }
  std::string_view code = *header.dtype;
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  const auto known = std::ranges::find(dtypeCodes, code);
  if (known == dtypeCodes.end()) {
    document.leaves.push_back({.kind = LeafKind::Unreadable, .text = whyUnreadable(code)});
    return;
  }
  StoredTensor tensor{.dtype = static_cast<DType>(known - dtypeCodes.begin()),
                      .shape = *header.shape,
                      .extent = extent,
                      .isFortranOrder = *header.isFortranOrder,
                      .isBigEndian = header.dtype->starts_with('>')};
  requireSize(tensor.byteCount(), extent.size - dataStart);
  document.addLeaf(std::move(tensor));
}

std::string npyHeader(DType dtype, const std::vector<int64_t>& shape) {
  constexpr int64_t textStart = 10;
  constexpr int64_t alignment = 64;
  std::string text =
      cat("{'descr': '", byteSize(dtype) == 1 ? "|" : "<",
          dtypeCodes.at(static_cast<size_t>(dtype)), "', 'fortran_order': False, 'shape': (",
          join(shape, ", ", std::identity()), shape.size() == 1 ? "," : "", "), }");
  const int64_t length = roundUp(textStart + std::ssize(text) + 1, alignment) - textStart;
  text.resize(static_cast<size_t>(length), ' ');
  text.back() = '\n';
  std::string header(npyMagic);
  appendLittleEndian(header, 1, 2);
  appendLittleEndian(header, text.size(), 2);
  return header + text;
}

}  // namespace treejit
