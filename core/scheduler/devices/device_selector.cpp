#include "core/scheduler/devices/device_selector.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "shared/base/error.h"

namespace allot {

struct DeviceSelector::Expression {
  enum class Kind {
    Literal,
    Driver,
    Attribute,
    Capacity,
    CompareTo,
    Not,
    And,
    Or,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
  };

  Kind kind = Kind::Literal;
  DeviceValue literal;
  std::string name;  ///< DOMAIN/NAME of an attribute or a capacity.
  std::vector<Expression> operands;
};

namespace {

using Expression = DeviceSelector::Expression;
using ExpressionKind = Expression::Kind;

Expression operation(ExpressionKind kind, Expression left, Expression right) {
  Expression result{.kind = kind};
  result.operands.push_back(std::move(left));
  result.operands.push_back(std::move(right));
  return result;
}

/// Reads by recursive descent. It throws an Error at the first thing that it doesn't know.
class SelectorParser {
 public:
  explicit SelectorParser(std::string_view text) : rest_(text) {}

  Expression readAll() {
    Expression expression = readOr();
    if (!trim(rest_).empty()) giveUp();
    return expression;
  }

 private:
  /// It bounds the recursion, here and in evaluation.
  static constexpr int kMaxDepth = 32;

  [[noreturn]] static void giveUp() { refuse("unsupported CEL"); }
  static bool isWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

  bool accept(std::string_view symbol) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) giveUp();
  }

  std::string readWord() {
    rest_ = trim(rest_);
    std::string word(rest_.begin(), std::ranges::find_if_not(rest_, isWordCharacter));
    if (word.empty()) giveUp();
    rest_.remove_prefix(word.size());
    return word;
  }

  std::optional<std::string> acceptString() {
    for (const std::string_view mark : {"\"", "'"}) {
      if (!accept(mark)) continue;
      const size_t end = rest_.find(mark);
      std::string text(rest_.substr(0, end));
      if (end == std::string_view::npos || contains(text, "\\")) giveUp();
      rest_.remove_prefix(end + 1);
      return text;
    }
    return std::nullopt;
  }

  std::string readStringBefore(std::string_view closing) {
    std::optional<std::string> text = acceptString();
    if (!text) giveUp();
    expect(closing);
    return std::move(*text);
  }

  Expression readChain(ExpressionKind kind, std::string_view symbol, Expression (SelectorParser::*readOperand)()) {
    Expression chain{.kind = kind};
    do {
      chain.operands.push_back((this->*readOperand)());
    } while (accept(symbol));
    if (chain.operands.size() == 1) return std::move(chain.operands.front());
    return chain;
  }

  Expression readNested(Expression (SelectorParser::*read)()) {
    if (++depth_ > kMaxDepth) giveUp();
    Expression expression = (this->*read)();
    --depth_;
    return expression;
  }

  Expression readOr() { return readChain(ExpressionKind::Or, "||", &SelectorParser::readAnd); }
  Expression readAnd() { return readChain(ExpressionKind::And, "&&", &SelectorParser::readComparison); }

  Expression readComparison() {
    using enum DeviceSelector::Expression::Kind;
    constexpr std::array<std::pair<std::string_view, ExpressionKind>, 6> kComparisons{
        {{"==", Equal}, {"!=", NotEqual}, {"<=", LessOrEqual}, {">=", GreaterOrEqual}, {"<", Less}, {">", Greater}}};
    Expression left = readUnary();
    for (const auto& [symbol, kind] : kComparisons) {
      if (accept(symbol)) return operation(kind, std::move(left), readUnary());
    }
    return left;
  }

  Expression readUnary() {
    if (!accept("!")) return readMethodCall();
    Expression negation{.kind = ExpressionKind::Not};
    negation.operands.push_back(readNested(&SelectorParser::readUnary));
    return negation;
  }

  Expression readMethodCall() {
    Expression receiver = readPrimary();
    if (!accept(".")) return receiver;
    const std::string method = readWord();
    expect("(");
    Expression order = operation(ExpressionKind::CompareTo, std::move(receiver), readBracketed());
    if (method == "compareTo") return order;
    if (method != "isGreaterThan" && method != "isLessThan") giveUp();
    return operation(method == "isLessThan" ? ExpressionKind::Less : ExpressionKind::Greater, std::move(order),
                     {.literal = int64_t{0}});
  }

  /// What follows an opening bracket.
  Expression readBracketed() {
    Expression inner = readNested(&SelectorParser::readOr);
    expect(")");
    return inner;
  }

  Expression readPrimary() {
    if (accept("(")) return readBracketed();
    if (std::optional<std::string> text = acceptString()) return {.literal = std::move(*text)};
    const std::string sign = accept("-") ? "-" : "";
    const std::string word = sign + readWord();
    if (const std::optional<int64_t> number = parseInteger(word)) return {.literal = *number};
    if (word == "true" || word == "false") return {.literal = word == "true"};
    if (word == "device") return readDeviceField();
    if (word != "quantity") giveUp();
    expect("(");
    return {.literal = Quantity::parse(readStringBefore(")"))};
  }

  Expression readDeviceField() {
    expect(".");
    const std::string field = readWord();
    if (field == "driver") return {.kind = ExpressionKind::Driver};
    if (field != "attributes" && field != "capacity") giveUp();
    expect("[");
    const std::string domain = readStringBefore("]");
    return {.kind = field == "capacity" ? ExpressionKind::Capacity : ExpressionKind::Attribute,
            .name = domain + "/" + readMemberName()};
  }

  std::string readMemberName() {
    if (accept("[")) return readStringBefore("]");
    expect(".");
    return readWord();
  }

  std::string_view rest_;
  int depth_ = 0;
};

/// Empty for an error of CEL's. It holds `std::monostate` where Allot can't tell the value.
using Evaluated = std::optional<DeviceValue>;

bool isUnknownValue(const DeviceValue& value) { return std::holds_alternative<std::monostate>(value); }

/// The two have the same type.
int64_t orderOf(const DeviceValue& a, const DeviceValue& b) {
  if (a == b) return 0;
  return a < b ? -1 : 1;
}

Evaluated compareValues(ExpressionKind kind, const DeviceValue& left, const DeviceValue& right) {
  using enum DeviceSelector::Expression::Kind;
  if (isUnknownValue(left) || isUnknownValue(right)) return DeviceValue();
  const bool sameType = left.index() == right.index();
  const bool hasQuantity = std::holds_alternative<Quantity>(left) || std::holds_alternative<Quantity>(right);
  if (kind == CompareTo) return sameType && hasQuantity ? DeviceValue(orderOf(left, right)) : DeviceValue();
  if (kind == Equal || kind == NotEqual) {
    return hasQuantity && !sameType ? DeviceValue() : DeviceValue((left == right) == (kind == Equal));
  }
  // CEL has no such operators for quantities, nor for values of two types.
  if (hasQuantity || !sameType) return std::nullopt;
  const int64_t order = orderOf(left, right);
  if (order == 0) return kind == LessOrEqual || kind == GreaterOrEqual;
  return (order < 0) == (kind == Less || kind == LessOrEqual);
}

class SelectorEvaluation {
 public:
  SelectorEvaluation(const std::string& driver, const Device& device) : driver_(driver), device_(device) {}

  Evaluated valueOf(const Expression& expression) const {
    switch (expression.kind) {
      case ExpressionKind::Literal:
        return expression.literal;
      case ExpressionKind::Driver:
        return driver_;
      case ExpressionKind::Attribute:
        return memberOf(device_.attributes, expression.name);
      case ExpressionKind::Capacity:
        return memberOf(device_.capacity, expression.name);
      case ExpressionKind::Not:
        return negated(truthOf(expression.operands.front()));
      case ExpressionKind::And:
        return valueOfChain(expression.operands, false);
      case ExpressionKind::Or:
        return valueOfChain(expression.operands, true);
      default:
        const Evaluated left = valueOf(expression.operands.front());
        const Evaluated right = valueOf(expression.operands.back());
        return left && right ? compareValues(expression.kind, *left, *right) : std::nullopt;
    }
  }

  /// As `valueOf`, but a value that is no boolean is an error.
  Evaluated truthOf(const Expression& expression) const {
    Evaluated value = valueOf(expression);
    if (value && !isUnknownValue(*value) && !std::holds_alternative<bool>(*value)) return std::nullopt;
    return value;
  }

 private:
  static Evaluated memberOf(const ByName<DeviceValue>& members, const std::string& name) {
    const DeviceValue* value = lookup(members, name);
    return value == nullptr ? std::nullopt : Evaluated(*value);
  }

  static Evaluated negated(Evaluated truth) {
    if (truth && !isUnknownValue(*truth)) return !std::get<bool>(*truth);
    return truth;
  }

  /// In CEL, an operand that decides the chain hides an error in any other, on either side of it.
  Evaluated valueOfChain(const std::vector<Expression>& operands, bool deciding) const {
    bool anyError = false;
    bool anyUnknown = false;
    for (const Expression& operand : operands) {
      const Evaluated truth = truthOf(operand);
      if (truth == DeviceValue(deciding)) return deciding;
      anyError = anyError || !truth;
      anyUnknown = anyUnknown || (truth && isUnknownValue(*truth));
    }
    if (anyUnknown) return DeviceValue();
    return anyError ? std::nullopt : Evaluated(!deciding);
  }

  const std::string& driver_;
  const Device& device_;
};

}  // namespace

std::optional<DeviceSelector> DeviceSelector::parse(std::string_view text) {
  try {
    return DeviceSelector(std::make_shared<const Expression>(SelectorParser(text).readAll()));
  } catch (const Error&) {
    return std::nullopt;
  }
}

DeviceSelector::Result DeviceSelector::evaluate(const std::string& driver, const Device& device) const {
  const Evaluated truth = SelectorEvaluation(driver, device).truthOf(*root_);
  if (!truth) return Result::Error;
  if (isUnknownValue(*truth)) return Result::Unknown;
  return std::get<bool>(*truth) ? Result::Match : Result::NoMatch;
}

}  // namespace allot
