// Einstein summation, as a chain of contractions.
#include <algorithm>
#include <array>

#include "ops/families.h"

namespace treejit::ops {
namespace {

// A label is a letter, or for an axis under "..." a small number that counts from its end.
using Labels = std::string;

struct Term {
  Value value;
  Labels labels;
};

bool has(const Labels& labels, char label) { return labels.find(label) != Labels::npos; }

Labels select(const Labels& labels, const Labels& among, bool isAmong) {
  Labels selected;
  for (const char label : labels) {
    if (has(among, label) == isAmong) selected += label;
  }
  return selected;
}

Axes axesOf(const Term& term, const Labels& labels) {
  Axes axes;
  for (const char label : labels) axes.push_back(static_cast<int64_t>(term.labels.find(label)));
  return axes;
}

[[noreturn]] void refuse(std::string_view text, const std::string& fault) {
  fail(ErrorKind::Shape, "'", text, "' ", fault,
       ". Write a letter for each axis of each operand, as in 'ij,jk->ik'.");
}

// "..." stands for as many axes as it takes to reach `rank`.
Labels parseLabels(std::string_view text, std::string_view field, size_t rank) {
  Labels labels;
  size_t ellipsis = Labels::npos;
  for (size_t index = 0; index < field.size(); ++index) {
    const char label = field[index];
    if ((label >= 'a' && label <= 'z') || (label >= 'A' && label <= 'Z')) {
      labels += label;
    } else if (ellipsis == Labels::npos && field.substr(index).starts_with("...")) {
      ellipsis = labels.size();
      index += 2;
    } else if (label != ' ') {
      refuse(text, cat("has more than letters and one '...' in '", field, "'"));
    }
  }
  for (char label = 1; ellipsis != Labels::npos && labels.size() < rank; ++label) {
    labels.insert(ellipsis, 1, label);
  }
  return labels;
}

Term withoutRepeats(Term term) {
  for (size_t axis = 0; axis < term.labels.size(); ++axis) {
    const char label = term.labels[axis];
    const size_t twin = term.labels.find(label, axis + 1);
    if (twin == Labels::npos) continue;
    term.value = diagonal(term.value, static_cast<int64_t>(axis), static_cast<int64_t>(twin));
    term.labels.erase(twin, 1).erase(axis, 1) += label;
    return withoutRepeats(term);
  }
  return term;
}

Term summedDownTo(const Term& term, const Labels& needed) {
  return {sum(term.value, axesOf(term, select(term.labels, needed, false))),
          select(term.labels, needed, true)};
}

Term multiply(const Term& first, const Term& second, const Labels& needed) {
  const Term x = summedDownTo(first, needed + second.labels);
  const Term y = summedDownTo(second, needed + first.labels);
  const Labels shared = select(x.labels, y.labels, true);
  const Labels batch = select(shared, needed, true);
  const Labels inner = select(shared, needed, false);
  const Labels rows = batch + select(x.labels, shared, false);
  const Labels columns = select(y.labels, shared, false);
  return {contract(permute(x.value, axesOf(x, rows + inner)),
                   permute(y.value, axesOf(y, batch + inner + columns)), std::ssize(batch),
                   std::ssize(inner)),
          rows + columns};
}

// Stretches sizes of 1 to those that their labels have elsewhere.
void broadcastLabels(std::string_view text, std::vector<Term>& terms) {
  Shape sizes(128, 1);
  for (const Term& term : terms) {
    Symbols& symbols = term.value.symbols();
    for (size_t axis = 0; axis < term.labels.size(); ++axis) {
      Dim& size = sizes[term.labels[axis]];
      const std::optional<Dim> common = broadcastSizes(symbols, size, term.value.shape()[axis]);
      if (!common) {
        refuse(text, cat("needs the size ", sizeText(symbols, size), " at axis ", axis, " of ",
                         describeShape(term.value)));
      }
      size = *common;
    }
  }
  for (Term& term : terms) {
    Shape shape;
    for (const char label : term.labels) shape.push_back(sizes[label]);
    term.value = broadcastTo(term.value, shape);
    term = withoutRepeats(term);
  }
}

Labels outputLabels(std::string_view text, const Labels& all) {
  Labels unnamed;
  for (char label = maxRank; label > 0; --label) {
    if (has(all, label)) unnamed += label;
  }
  const size_t arrow = text.find("->");
  if (arrow == std::string_view::npos) {
    for (char label = 'A'; label <= 'z'; ++label) {
      if (std::ranges::count(all, label) == 1) unnamed += label;
    }
    return unnamed;
  }
  const std::string_view field = text.substr(arrow + 2);
  Labels output = parseLabels(text, field, parseLabels(text, field, 0).size() + unnamed.size());
  for (const char label : output) {
    if (!has(all, label) || std::ranges::count(output, label) > 1) {
      refuse(text, "has a letter in its result that repeats, or that no operand has");
    }
  }
  return output;
}

constexpr Op rows[] = {
    /// Einstein summation, as in `einsum('bij,bjk->bik', x, y)`.
    {"einsum", "text: string, ...xs: Operand[]",
     [](Call& call) { call.give(einsum(call.text(0), call.operands(1))); }},
};

}  // namespace

constinit const Family einsumFamily{rows, {}};

Value einsum(std::string_view text, std::span<const Value> operands) {
  std::string_view fields = text.substr(0, text.find("->"));
  if (std::ranges::count(fields, ',') + 1 != std::ssize(operands)) {
    refuse(text, cat("does not describe ", counted(std::ssize(operands), "operand")));
  }
  const DType dtype = commonDType(operands);
  std::vector<Term> terms;
  Labels all;
  for (const Value& operand : operands) {
    const std::string_view field = fields.substr(0, fields.find(','));
    fields.remove_prefix(std::min(field.size() + 1, fields.size()));
    const Labels labels = parseLabels(text, field, operand.rank());
    if (std::ssize(labels) != operand.rank()) {
      refuse(text, cat("has '", field, "' for the shape ", describeShape(operand)));
    }
    terms.push_back({promoteTo(operand, dtype), labels});
    all += labels;
  }
  const Labels output = outputLabels(text, all);
  broadcastLabels(text, terms);

  // The next factor is the one that brings the fewest new axes, which avoids outer products.
  for (size_t done = 1; done < terms.size(); ++done) {
    const auto novelty = [&](const Term& term) {
      return select(term.labels, terms[0].labels, false).size();
    };
    for (size_t other = done + 1; other < terms.size(); ++other) {
      if (novelty(terms[other]) < novelty(terms[done])) std::swap(terms[other], terms[done]);
    }
    Labels needed = output;
    for (size_t later = done + 1; later < terms.size(); ++later) needed += terms[later].labels;
    terms[0] = multiply(terms[0], terms[done], needed);
  }
  const Term result = summedDownTo(terms[0], output);
  return permute(result.value, axesOf(result, output));
}

}  // namespace treejit::ops
