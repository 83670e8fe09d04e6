// Tells a file's format, and names the well-known formats that treejit does not read.
#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "formats/document.h"
#include "formats/json.h"
#include "formats/npy.h"
#include "formats/npz.h"
#include "formats/safetensors.h"
#include "nest/path.h"

namespace treejit {
namespace {

using namespace std::string_view_literals;

struct Stranger {
  std::string_view start;
  std::string_view explanation;
};

constexpr std::array strangers{
    Stranger{"\x80",
             "a Python pickle, which could run code and is never opened. Save the "
             "tensors as safetensors or with numpy.savez"},
    Stranger{"\x1f\x8b", "compressed with gzip. Decompress it first"},
    Stranger{"\x89HDF", "in HDF5 format. Convert it to safetensors or npz"},
    Stranger{"GGUF", "in GGUF format. Convert it to safetensors or npz"},
    Stranger{"version https://git-lfs", "a Git LFS pointer, not the data. Run `git lfs pull`"},
    Stranger{"<", "a web page or XML. Download the raw file, not the page that shows it"},
    Stranger{"\xef\xbf\xbdNUMPY",
             "an npy file that was damaged by being read as text. Read and "
             "copy it as bytes"},
};

bool hasExtension(std::string_view fileName, std::string_view extension) {
  const auto sameLetter = [](char given, char lower) { return (given | 0x20) == lower; };
  return fileName.size() >= extension.size() &&
         std::ranges::equal(fileName.substr(fileName.size() - extension.size()), extension,
                            sameLetter);
}

Document readNpyDocument(const ByteSource& source) {
  Document document{.format = FileFormat::Npy};
  addNpyLeaf(document, source, {.storedSize = source.size(), .size = source.size()});
  if (document.tensors.empty()) fail(ErrorKind::Format, document.leaves.front().text);
  return document;
}

// Nothing if the file's first bytes do not tell.
std::optional<Document> readByContent(const ByteSource& source) {
  if (source.size() == 0) fail(ErrorKind::Format, "the file is empty.");
  const std::string start = source.read(0, std::min<uint64_t>(source.size(), 32));
  // A header's length has four zero bytes on top, which no text and no other format has there.
  if (start.size() > 8 && start.substr(4, 5) == "\0\0\0\0{"sv) return readSafetensors(source);
  if (start.starts_with(npyMagic)) return readNpyDocument(source);
  if (start.starts_with("PK")) return readNpz(source);
  for (const Stranger& stranger : strangers) {
    if (start.starts_with(stranger.start)) {
      fail(ErrorKind::Format, "the file is ", stranger.explanation, ".");
    }
  }
  return std::nullopt;
}

}  // namespace

Document readTensorDocument(const ByteSource& source) {
  if (std::optional<Document> document = readByContent(source)) return std::move(*document);
  fail(ErrorKind::Format, "the file is not safetensors, npy or npz: it starts with ",
       quotedText(source.read(0, std::min<uint64_t>(source.size(), 16))), ".");
}

Document readDocument(const ByteSource& source, std::string_view fileName) {
  const bool hasLines = hasExtension(fileName, ".jsonl") || hasExtension(fileName, ".ndjson");
  if (std::optional<Document> document = readByContent(source)) return std::move(*document);
  if (hasExtension(fileName, ".safetensors")) return readSafetensors(source);
  if (hasExtension(fileName, ".npy")) return readNpyDocument(source);
  if (hasExtension(fileName, ".npz")) return readNpz(source);
  if (source.size() > maxJsonBytes) {
    fail(ErrorKind::Limit, "the file is not safetensors, npy or npz, and JSON may take ",
         maxJsonBytes, " bytes at most. Split it.");
  }
  return readJsonFile(source.read(0, source.size()), hasLines);
}

}  // namespace treejit
