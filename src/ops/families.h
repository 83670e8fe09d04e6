// What a family file needs, and the one `Family` that each defines.
#pragma once

#include "ops/call.h"
#include "ops/ops.h"
#include "ops/rules.h"

namespace treejit::ops {

extern const Family valuesFamily;
extern const Family conversionFamily;
extern const Family arithmeticFamily;
extern const Family powerFamily;
extern const Family comparisonFamily;
extern const Family bitwiseFamily;
extern const Family roundingFamily;
extern const Family exponentialFamily;
extern const Family trigonometricFamily;
extern const Family specialFamily;
extern const Family complexFamily;
extern const Family creationFamily;
extern const Family arrangeFamily;
extern const Family sliceFamily;
extern const Family assembleFamily;
extern const Family manipulationFamily;
extern const Family indexingFamily;
extern const Family gatherFamily;
extern const Family reductionFamily;
extern const Family statisticsFamily;
extern const Family runningFamily;
extern const Family sortingFamily;
extern const Family contractFamily;
extern const Family einsumFamily;
extern const Family factorisationFamily;
extern const Family nnFamily;
extern const Family convolutionFamily;
extern const Family randomFamily;
extern const Family markersFamily;
extern const Family callsFamily;

}  // namespace treejit::ops
