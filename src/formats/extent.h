// The contents of a run of a file's bytes, inflated and checked as they are read.
#pragma once

#include <string>

#include "formats/document.h"

namespace treejit {

// Everything after the first `skipped` bytes, in pieces of `pieceSize` and a shorter last one.
void streamExtent(const ByteSource& source, const Extent& extent, uint64_t skipped,
                  const ByteSink& sink);

// The first `length` bytes, unchecked against the checksum.
std::string readExtentStart(const ByteSource& source, const Extent& extent, uint64_t length);

// The CRC-32 of zip archives, continued from `checksum`.
uint32_t extendChecksum(uint32_t checksum, std::string_view bytes);

}  // namespace treejit
