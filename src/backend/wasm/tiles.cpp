#include "backend/wasm/tiles.h"

#include <cstddef>

#include "backend/wasm/arithmetic.h"
#include "backend/wasm/memory.h"

namespace treejit::wasm {
namespace {

constexpr Local jobLocal{0};
constexpr Local rightLocal{1};
constexpr Local tileCountLocal{2};
constexpr Local resultsLocal{3};
constexpr int rowEntryBytes = sizeof(uint32_t);

class Tile {
 public:
  Tile(DType type, Features features, TileShape shape)
      : code_(4),
        arithmetic_(code_, features),
        type_(type),
        size_(byteSize(type)),
        shape_(shape),
        lanes_{shape.vectors * vectorBytes / size_} {}

  Function emit() {
    const int height = tileHeights[shape_.height];
    const Local rows = field(offsetof(TileJob, leftRows));
    code_.emit(Op::Loop);
    emitBand(rows, height);
    const Scalar bandStep = code_.multiply(field(offsetof(TileJob, resultRowStep)), height);
    code_.assign(resultsLocal, code_.add(resultsLocal, bandStep));
    code_.assign(rows, code_.add(rows, height * rowEntryBytes));
    code_.branchIf(Op::I32GtS,
                   code_.integer(Op::I32Sub, field(offsetof(TileJob, leftRowsEnd)), rows), 0);
    code_.end();
    return code_.finish();
  }

 private:
  Local field(size_t offset) { return code_.loadInteger(jobLocal, static_cast<int32_t>(offset)); }

  void emitBand(Local rows, int height) {
    const Local right = code_.copy(rightLocal);
    const Local results = code_.copy(resultsLocal);
    const Local tilesLeft = code_.copy(tileCountLocal);
    code_.emit(Op::Loop);
    for (int row = 0; row < height; ++row) {
      sums_.push_back(arithmetic_.variable(arithmetic_.number(type_, 0), lanes_.count));
      rows_.emplace_back(code_.loadInteger(rows, row * rowEntryBytes));
    }
    addTerms(code_.copy(right));
    code_.beginIf(Op::I32Ne, field(offsetof(TileJob, accumulates)), 0);
    storeSums(results, true);
    code_.emit(Op::Else);
    storeSums(results, false);
    code_.end();
    code_.assign(right, code_.add(right, field(offsetof(TileJob, rightTileStep))));
    code_.assign(results, code_.add(results, shape_.vectors * vectorBytes));
    code_.assign(tilesLeft, code_.add(tilesLeft, -1));
    code_.branchIf(Op::I32GtS, tilesLeft, 0);
    code_.end();
  }

  void addTerms(Local right) {
    const Local rightStep = field(offsetof(TileJob, rightTermStep));
    const int stride = shape_.isIndexed ? sizeof(uint32_t) : size_;
    const Local cursor =
        field(shape_.isIndexed ? offsetof(TileJob, leftOffsets) : offsetof(TileJob, firstTerm));
    const Scalar end =
        code_.add(cursor, code_.multiply(field(offsetof(TileJob, termCount)), stride));
    code_.emit(Op::Loop);
    const Local offset = shape_.isIndexed ? code_.loadInteger(cursor, 0) : cursor;
    const Vector columns = loadLanes(arithmetic_, {type_, right, 0, size_}, lanes_);
    for (size_t row = 0; row < rows_.size(); ++row) {
      const Vector left = loadLanes(arithmetic_, {type_, code_.add(rows_[row], offset)}, {});
      arithmetic_.assign(sums_[row], arithmetic_.multiplyAdd(left, columns, sums_[row]));
    }
    code_.assign(right, code_.add(right, rightStep));
    code_.assign(cursor, code_.add(cursor, stride));
    code_.branchIf(Op::I32Ne, cursor, end);
    code_.end();
  }

  void storeSums(Scalar address, bool accumulates) {
    const Local step = field(offsetof(TileJob, resultRowStep));
    for (const Vector& sum : sums_) {
      storeLanes(arithmetic_, {type_, address, 0, size_}, lanes_, sum, accumulates);
      address = code_.add(address, step);
    }
  }

  Assembler code_;
  Arithmetic arithmetic_;
  DType type_;
  int size_;
  TileShape shape_;
  Lanes lanes_;
  std::vector<Vector> sums_;
  std::vector<Scalar> rows_;
};

}  // namespace

std::vector<Function> emitTiles(DType type, Features features) {
  std::vector<Function> functions;
  for (int height = 0; height < std::ssize(tileHeights) - (features.relaxedSimd ? 0 : 1);
       ++height) {
    for (int vectors = 1; vectors <= tileVectors; ++vectors) {
      for (const bool isIndexed : {false, true}) {
        functions.push_back(Tile(type, features, {height, vectors, isIndexed}).emit());
      }
    }
  }
  functions.push_back(Tile(type, features, wideTile).emit());
  return functions;
}

}  // namespace treejit::wasm
