// The records of zip archives, zip64 included, as PKWARE's APPNOTE describes them.
#pragma once

#include <string>
#include <vector>

#include "formats/document.h"

namespace treejit {

struct ZipMember {
  std::string name;
  Extent extent;
};

// In the directory's order. Members are stored or deflated, inside the file, and do not overlap.
std::vector<ZipMember> readZipDirectory(const ByteSource& source);

// The record that ends at a stored member's data. Its length depends only on the name.
std::string zipLocalRecord(const ZipMember& member);

// The rest of an archive whose last member ends at `offset`. Its length does not depend on
// checksums.
std::string zipDirectory(const std::vector<ZipMember>& members, uint64_t offset);

}  // namespace treejit
