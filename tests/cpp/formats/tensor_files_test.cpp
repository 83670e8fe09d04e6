// Files as other tools write them are in tests/node/io. These run the same readers under ASan.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <numeric>

#include "base/error.h"
#include "formats/tensor_data.h"
#include "formats/writer.h"

namespace treejit {
namespace {

using Catch::Matchers::ContainsSubstring;

const StoredTensor* tensorNamed(const Document& document, std::string_view name) {
  const std::optional<NodeId> node = document.structure.child(0, Key::named(name));
  const StoredLeaf* leaf = node ? document.leafAt(*node) : nullptr;
  if (leaf == nullptr || leaf->kind != LeafKind::Tensor) return nullptr;
  return &document.tensors[static_cast<size_t>(leaf->tensor)];
}

std::string countingBytes(size_t count) {
  std::string bytes(count, '\0');
  std::iota(bytes.begin(), bytes.end(), '\0');
  return bytes;
}

std::string readAll(const std::string& file) {
  const MemorySource source(file);
  std::string bytes;
  for (const StoredTensor& tensor : readDocument(source).tensors)
    bytes += readTensor(source, tensor);
  return bytes;
}

TEST_CASE("archives keep every dtype, shape, name and metadata") {
  const FileFormat format = GENERATE(FileFormat::Safetensors, FileFormat::Npz);
  const std::string numbers = countingBytes(48);
  const std::string_view flags("\1\0\1", 3);
  std::vector<NamedTensor> tensors;
  for (int code = 0; code < dtypeCount; ++code) {
    const auto dtype = static_cast<DType>(code);
    for (const std::vector<int64_t>& shape : {std::vector<int64_t>{}, {0, 4}, {3, 1}}) {
      const std::string_view bytes = dtype == DType::Bool ? flags : numbers;
      tensors.push_back({cat("é/\"", tensors.size()), dtype, shape,
                         bytes.substr(0, checkedByteCount(dtype, shape))});
    }
  }
  const Metadata metadata{{"note", "a\n\"b\""}};
  const std::string file = writeFile(format, tensors, metadata);
  const MemorySource source(file);
  const Document document = readDocument(source);
  CHECK(document.format == format);
  CHECK(document.metadata == metadata);
  for (const NamedTensor& tensor : tensors) {
    const StoredTensor* stored = tensorNamed(document, tensor.name);
    REQUIRE(stored != nullptr);
    CHECK(stored->dtype == tensor.dtype);
    CHECK(stored->shape == tensor.shape);
    CHECK(readTensor(source, *stored) == tensor.bytes);
  }
  CHECK(readAll(writeFile(format, {})).empty());
}

TEST_CASE("a big-endian array in Fortran order comes out in C order") {
  std::string file = writeFile(FileFormat::Npy, {{"", DType::Int16, {2, 1, 3}, "aAbBcCdDeEfF"}});
  file.replace(file.find("False"), 5, "True ").replace(file.find('<'), 1, ">");
  CHECK(readAll(file) == "AaCcEeBbDdFf");
}

TEST_CASE("a file that is cut short or changed is refused, never overrun") {
  const FileFormat format = GENERATE(FileFormat::Safetensors, FileFormat::Npy, FileFormat::Npz);
  const std::string bytes = countingBytes(24);
  const std::string file = writeFile(format, {{"w", DType::Float32, {2, 3}, bytes}});
  for (size_t place = 0; place < file.size(); ++place) {
    CHECK_THROWS_AS(readAll(file.substr(0, place)), Error);
    std::string changed = file;
    changed[place] = static_cast<char>(~changed[place]);
    try {
      const std::string found = readAll(changed);
      if (format == FileFormat::Npz && !found.empty()) CHECK(found == bytes);
    } catch (const Error& error) {
      CHECK(error.kind() != ErrorKind::Internal);
    }
  }
}

TEST_CASE("writers refuse what they cannot store") {
  const NamedTensor tensor{"w", DType::UInt8, {}, "x"};
  CHECK_THROWS_WITH(writeFile(FileFormat::Npz, {tensor, tensor}), ContainsSubstring("two tensors"));
  CHECK_THROWS_AS(writeFile(FileFormat::Npy, {}), Error);
  CHECK_THROWS_AS(writeFile(FileFormat::Json, {tensor}), Error);
}

}  // namespace
}  // namespace treejit
