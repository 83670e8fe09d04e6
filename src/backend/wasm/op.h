// The WebAssembly instructions that kernels use, named as in the specification.
#pragma once

#include <cstdint>

// A code is the instruction's number, plus `saturatingGroup` or `vectorGroup` if it has a prefix.
// clang-format off
#define TREEJIT_WASM_OPS(X) \
  X(Block, 0x02) X(Loop, 0x03) X(If, 0x04) X(Else, 0x05) X(End, 0x0B) X(BrIf, 0x0D) \
  X(Select, 0x1B) X(LocalGet, 0x20) X(LocalSet, 0x21) X(LocalTee, 0x22) X(I32Load, 0x28) \
  X(I32Const, 0x41) X(I32Ne, 0x47) X(I32LtS, 0x48) X(I32GtS, 0x4A) X(I32LeS, 0x4C) \
  X(I32Add, 0x6A) X(I32Sub, 0x6B) X(I32Mul, 0x6C) X(I32Shl, 0x74) X(I32ShrS, 0x75) \
  X(I32ShrU, 0x76) X(I64DivS, 0x7F) X(I64DivU, 0x80) X(I64RemS, 0x81) X(I64RemU, 0x82) \
  X(I64Shl, 0x86) X(I64ShrS, 0x87) X(I64ShrU, 0x88) X(F32ConvertI64S, 0xB4) \
  X(F32ConvertI64U, 0xB5) X(F64ConvertI64S, 0xB9) X(F64ConvertI64U, 0xBA) \
  X(I64TruncSatF32S, 0x1004) X(I64TruncSatF32U, 0x1005) X(I64TruncSatF64S, 0x1006) \
  X(I64TruncSatF64U, 0x1007) X(MemoryCopy, 0x100A) X(MemoryFill, 0x100B) \
  X(V128Load, 0x2000) X(V128Load8Splat, 0x2007) \
  X(V128Load16Splat, 0x2008) X(V128Load32Splat, 0x2009) X(V128Load64Splat, 0x200A) \
  X(V128Store, 0x200B) X(V128Const, 0x200C) X(I8x16Shuffle, 0x200D) X(I32x4Splat, 0x2011) \
  X(I64x2Splat, 0x2012) X(F32x4Splat, 0x2013) X(F64x2Splat, 0x2014) X(I32x4ExtractLane, 0x201B) \
  X(I32x4ReplaceLane, 0x201C) X(I64x2ExtractLane, 0x201D) X(I64x2ReplaceLane, 0x201E) \
  X(F32x4ExtractLane, 0x201F) X(F32x4ReplaceLane, 0x2020) X(F64x2ExtractLane, 0x2021) \
  X(F64x2ReplaceLane, 0x2022) X(I32x4Eq, 0x2037) X(I32x4Ne, 0x2038) X(I32x4LtS, 0x2039) \
  X(I32x4LtU, 0x203A) X(I32x4LeS, 0x203D) X(I32x4LeU, 0x203E) X(F32x4Eq, 0x2041) \
  X(F32x4Ne, 0x2042) X(F32x4Lt, 0x2043) X(F32x4Le, 0x2045) X(F64x2Eq, 0x2047) X(F64x2Ne, 0x2048) \
  X(F64x2Lt, 0x2049) X(F64x2Le, 0x204B) X(V128Not, 0x204D) X(V128And, 0x204E) \
  X(V128Andnot, 0x204F) X(V128Or, 0x2050) X(V128Xor, 0x2051) X(V128Bitselect, 0x2052) \
  X(V128AnyTrue, 0x2053) X(V128Load8Lane, 0x2054) X(V128Load16Lane, 0x2055) \
  X(V128Load32Lane, 0x2056) X(V128Load64Lane, 0x2057) X(V128Store8Lane, 0x2058) \
  X(V128Store16Lane, 0x2059) X(V128Store32Lane, 0x205A) X(V128Store64Lane, 0x205B) \
  X(F32x4DemoteF64x2Zero, 0x205E) X(F64x2PromoteLowF32x4, 0x205F) X(I8x16Neg, 0x2061) \
  X(I8x16NarrowI16x8S, 0x2065) X(I8x16NarrowI16x8U, 0x2066) X(F32x4Ceil, 0x2067) \
  X(F32x4Floor, 0x2068) X(F32x4Trunc, 0x2069) X(F32x4Nearest, 0x206A) X(F64x2Ceil, 0x2074) \
  X(F64x2Floor, 0x2075) X(F64x2Trunc, 0x207A) X(I16x8NarrowI32x4S, 0x2085) \
  X(I16x8NarrowI32x4U, 0x2086) X(I16x8ExtendLowI8x16S, 0x2087) X(I16x8ExtendLowI8x16U, 0x2089) \
  X(F64x2Nearest, 0x2094) X(I32x4Abs, 0x20A0) X(I32x4Neg, 0x20A1) X(I32x4ExtendLowI16x8S, 0x20A7) \
  X(I32x4ExtendLowI16x8U, 0x20A9) X(I32x4Shl, 0x20AB) X(I32x4ShrS, 0x20AC) X(I32x4ShrU, 0x20AD) \
  X(I32x4Add, 0x20AE) X(I32x4Sub, 0x20B1) X(I32x4Mul, 0x20B5) X(I32x4MinS, 0x20B6) \
  X(I32x4MinU, 0x20B7) X(I32x4MaxS, 0x20B8) X(I32x4MaxU, 0x20B9) X(I64x2Abs, 0x20C0) \
  X(I64x2Neg, 0x20C1) X(I64x2ExtendLowI32x4S, 0x20C7) X(I64x2ExtendLowI32x4U, 0x20C9) \
  X(I64x2Shl, 0x20CB) X(I64x2ShrS, 0x20CC) X(I64x2ShrU, 0x20CD) X(I64x2Add, 0x20CE) \
  X(I64x2Sub, 0x20D1) X(I64x2Mul, 0x20D5) X(I64x2Eq, 0x20D6) X(I64x2Ne, 0x20D7) \
  X(I64x2LtS, 0x20D8) X(I64x2LeS, 0x20DA) X(F32x4Abs, 0x20E0) X(F32x4Neg, 0x20E1) \
  X(F32x4Sqrt, 0x20E3) X(F32x4Add, 0x20E4) X(F32x4Sub, 0x20E5) X(F32x4Mul, 0x20E6) \
  X(F32x4Div, 0x20E7) X(F32x4Pmin, 0x20EA) X(F32x4Pmax, 0x20EB) X(F64x2Abs, 0x20EC) \
  X(F64x2Neg, 0x20ED) X(F64x2Sqrt, 0x20EF) X(F64x2Add, 0x20F0) X(F64x2Sub, 0x20F1) \
  X(F64x2Mul, 0x20F2) X(F64x2Div, 0x20F3) X(F64x2Pmin, 0x20F6) X(F64x2Pmax, 0x20F7) \
  X(I32x4TruncSatF32x4S, 0x20F8) X(I32x4TruncSatF32x4U, 0x20F9) X(F32x4ConvertI32x4S, 0x20FA) \
  X(F32x4ConvertI32x4U, 0x20FB) X(I32x4TruncSatF64x2SZero, 0x20FC) \
  X(I32x4TruncSatF64x2UZero, 0x20FD) X(F64x2ConvertLowI32x4S, 0x20FE) \
  X(F64x2ConvertLowI32x4U, 0x20FF) X(F32x4RelaxedMadd, 0x2105) X(F64x2RelaxedMadd, 0x2107) \
  X(I32x4RelaxedLaneselect, 0x210B) X(I64x2RelaxedLaneselect, 0x210C)
// clang-format on

namespace treejit::wasm {

constexpr uint16_t saturatingGroup = 0x1000;
constexpr uint16_t vectorGroup = 0x2000;

enum class Op : uint16_t {
  None = 0,
#define TREEJIT_ENUMERATOR(name, code) name = code,
  TREEJIT_WASM_OPS(TREEJIT_ENUMERATOR)
#undef TREEJIT_ENUMERATOR
};

// The instruction that the specification numbers `steps` after this one.
constexpr Op operator+(Op op, int steps) { return static_cast<Op>(static_cast<int>(op) + steps); }

constexpr bool opensBlock(Op op) { return op >= Op::Block && op <= Op::If; }
constexpr bool namesLocal(Op op) { return op >= Op::LocalGet && op <= Op::LocalTee; }
constexpr bool namesDepth(Op op) { return op == Op::BrIf; }
constexpr bool hasBytes(Op op) { return op == Op::V128Const || op == Op::I8x16Shuffle; }
constexpr bool touchesOneLane(Op op) {
  return op >= Op::V128Load8Lane && op <= Op::V128Store64Lane;
}
constexpr bool hasOffset(Op op) {
  return op == Op::I32Load || (op >= Op::V128Load && op <= Op::V128Store) || touchesOneLane(op);
}
constexpr bool hasLane(Op op) {
  return (op >= Op::I32x4ExtractLane && op <= Op::F64x2ReplaceLane) || touchesOneLane(op);
}

}  // namespace treejit::wasm
