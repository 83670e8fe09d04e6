#include "formats/extent.h"

#include <zlib.h>

#include <algorithm>
#include <new>

#include "base/error.h"

namespace treejit {
namespace {

[[noreturn]] void failDamaged(std::string_view cause) {
  fail(ErrorKind::Format, "the archive is damaged (", cause, "). Download or save it again.");
}

class ExtentReader {
 public:
  ExtentReader(const ByteSource& source, const Extent& extent) : source_(&source), extent_(extent) {
    if (extent.isDeflated && inflateInit2(&stream_, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ExtentReader(const ExtentReader&) = delete;
  ExtentReader(ExtentReader&&) = delete;
  ExtentReader& operator=(const ExtentReader&) = delete;
  ExtentReader& operator=(ExtentReader&&) = delete;
  ~ExtentReader() {
    if (extent_.isDeflated) inflateEnd(&stream_);
  }

  std::string take(uint64_t length) {
    std::string bytes = extent_.isDeflated ? inflated(length) : stored(length);
    if (extent_.checksum) checksum_ = extendChecksum(checksum_, bytes);
    return bytes;
  }

  // Call this after taking every byte.
  void verify() const {
    if (extent_.checksum && checksum_ != *extent_.checksum) failDamaged("a checksum is wrong");
  }

 private:
  std::string stored(uint64_t length) {
    if (length > extent_.storedSize - consumed_) {
      fail(ErrorKind::Format, "the data ends too early: the file was cut short or is damaged.");
    }
    consumed_ += length;
    return source_->read(extent_.offset + consumed_ - length, length);
  }

  std::string inflated(uint64_t length) {
    std::string bytes = zeroBytes(length);
    stream_.next_out = reinterpret_cast<Bytef*>(bytes.data());
    stream_.avail_out = static_cast<uInt>(length);
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0) {
        // A header's few bytes must not cost a whole piece of input.
        const uint64_t wanted = std::min<uint64_t>(length + 256, pieceSize);
        input_ = stored(std::min(wanted, extent_.storedSize - consumed_));
        stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
        stream_.avail_in = static_cast<uInt>(input_.size());
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status != Z_OK && stream_.avail_out > 0) {
        failDamaged(stream_.msg != nullptr ? stream_.msg : "compressed data ends too early");
      }
    }
    return bytes;
  }

  const ByteSource* source_;
  Extent extent_;
  uint64_t consumed_ = 0;
  uint32_t checksum_ = 0;
  z_stream stream_{};
  std::string input_;
};

}  // namespace

uint32_t extendChecksum(uint32_t checksum, std::string_view bytes) {
  const auto* data = reinterpret_cast<const Bytef*>(bytes.data());
  return static_cast<uint32_t>(crc32_z(checksum, data, bytes.size()));
}

void streamExtent(const ByteSource& source, const Extent& extent, uint64_t skipped,
                  const ByteSink& sink) {
  ExtentReader reader(source, extent);
  reader.take(skipped);
  for (uint64_t done = skipped; done < extent.size; done += pieceSize) {
    sink(reader.take(std::min<uint64_t>(pieceSize, extent.size - done)));
  }
  reader.verify();
}

std::string readExtentStart(const ByteSource& source, const Extent& extent, uint64_t length) {
  return ExtentReader(source, extent).take(length);
}

}  // namespace treejit
