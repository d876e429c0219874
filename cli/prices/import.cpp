#include "cli/prices/import.h"

#include <algorithm>
#include <array>
#include <functional>

#include "cli/prices/price_cells.h"
#include "cli/prices/spreadsheet.h"
#include "shared/base/error.h"
#include "shared/model/names.h"

namespace allot::cli {
namespace {

constexpr std::string_view kInstanceTypeLabel = "node.kubernetes.io/instance-type";
constexpr std::string_view kCapacityTypeLabel = "karpenter.sh/capacity-type";
/// A sheet may have a heading above its titles.
constexpr size_t kMaxRowsAboveTitles = 10;

/// Lowercase, and only its letters and digits.
std::string plainTitle(std::string_view title) {
  std::string plain = lowercase(title);
  std::erase_if(plain, [](unsigned char c) { return std::isalnum(c) == 0; });
  return plain;
}

/// Lower is likelier. It is past the end of the list for a title that names no type.
size_t rankAsType(std::string_view title) {
  constexpr std::array<std::string_view, 12> kTitles{"nodekubernetesioinstancetype",
                                                     "instancetype",
                                                     "machinetype",
                                                     "apiname",
                                                     "armskuname",
                                                     "vmsize",
                                                     "nodetype",
                                                     "instance",
                                                     "type",
                                                     "sku",
                                                     "size",
                                                     "name"};
  const auto* found = std::ranges::find(kTitles, plainTitle(title));
  return found == kTitles.end() ? SIZE_MAX : found - kTitles.begin();
}

bool isTitleOfPrice(std::string_view title) {
  const std::string plain = plainTitle(title);
  const auto has = [&](std::string_view word) { return contains(plain, word); };
  return has("price") || has("cost") || has("hour") || has("ondemand") || has("month") || plain == "rate" ||
         plain == "spot" || !currencyIn(title).empty();
}

bool isForLongerThanAnHour(std::string_view title) {
  const std::string plain = plainTitle(title);
  return contains(plain, "month") || contains(plain, "year") || contains(plain, "annual") || contains(plain, "daily") ||
         contains(plain, "perday") || contains(plain, "week") || plain.ends_with("mo") || plain.ends_with("yr");
}

/// The label that a column holds by its title alone, or empty.
std::string labelOfTitle(const std::string& title) {
  static const ByName<std::string_view> kKnown{{"capacitytype", kCapacityTypeLabel},
                                               {"lifecycle", kCapacityTypeLabel},
                                               {"region", "topology.kubernetes.io/region"},
                                               {"zone", "topology.kubernetes.io/zone"},
                                               {"availabilityzone", "topology.kubernetes.io/zone"}};
  if (const std::string_view* known = lookup(kKnown, plainTitle(title))) return std::string(*known);
  const size_t slash = title.find('/');
  return slash != std::string::npos && contains(title.substr(0, slash), ".") && isLabelKey(title) ? title : "";
}

struct SheetColumns {
  std::map<size_t, std::string> labels;  ///< The instance type is among them.
  size_t price = 0;
  std::optional<size_t> currency;
};

std::optional<size_t> findTitle(const std::vector<std::string>& titles, std::string_view wanted) {
  const auto found = std::ranges::find(titles, plainTitle(wanted), plainTitle);
  return found == titles.end() ? std::nullopt : std::optional<size_t>(found - titles.begin());
}

std::optional<size_t> findTypeColumn(const std::vector<std::string>& titles, const ImportOptions& options) {
  if (!options.typeColumn.empty()) return findTitle(titles, options.typeColumn);
  const auto best = std::ranges::min_element(titles, {}, rankAsType);
  return rankAsType(*best) == SIZE_MAX ? std::nullopt : std::optional<size_t>(best - titles.begin());
}

size_t findPriceColumn(const std::vector<std::string>& titles, const ImportOptions& options) {
  std::vector<std::string> found;
  std::ranges::copy_if(titles, std::back_inserter(found), [&](const std::string& title) {
    return options.priceColumn.empty() ? isTitleOfPrice(title) : plainTitle(title) == plainTitle(options.priceColumn);
  });
  if (found.empty()) refuse("no column has the price; give --price-column with one of {}", join(titles, ", "));
  const std::string first = found.front();
  std::erase_if(found, isForLongerThanAnHour);
  if (found.empty()) refuse("the column {} is not by the hour; a month has 730 hours", quote(first));
  if (found.size() > 1)
    refuse("several columns may have the price; give --price-column with one of {}", join(found, ", "));
  return std::ranges::find(titles, found.front()) - titles.begin();
}

SheetColumns findColumns(const std::vector<std::string>& titles, size_t type, const ImportOptions& options) {
  SheetColumns columns{.price = findPriceColumn(titles, options), .currency = findTitle(titles, "currency")};
  for (size_t i = 0; i < titles.size(); ++i) {
    if (std::string label = labelOfTitle(titles[i]); !label.empty() && i != columns.price)
      columns.labels[i] = std::move(label);
  }
  columns.labels[type] = kInstanceTypeLabel;
  for (const auto& [title, label] : options.labelColumns) {
    const std::optional<size_t> column = findTitle(titles, title);
    if (!column) refuse("--label: there is no column {}; there are {}", quote(title), join(titles, ", "));
    columns.labels[*column] = label;
    if (label.empty()) columns.labels.erase(*column);
  }
  return columns;
}

class PriceImporter {
 public:
  PriceImporter(std::string_view text, const ImportOptions& options) {
    const size_t type = findTitles(text, options);
    columns_ = findColumns(titles_, type, options);
    result_.currency = options.currency;
    mayGuessCurrency_ = options.currency.empty();
    noteCurrency(currencyIn(titles_[columns_.price]));
  }

  ImportedPrices run() {
    for (SheetRow& row : rows_) {
      within(fmt::format("row {}", row.number), [&] { checkWidth(row); });
      inCell(row, columns_.price, [&](const std::string& cell) { mark_.learnFrom(readPriceCell(cell).number); });
    }
    for (const SheetRow& row : rows_) addEntry(row);
    if (result_.entries.empty()) refuse("no row has a price");
    std::ranges::stable_sort(result_.entries, std::greater(),
                             [](const PriceList::Entry& it) { return it.matchLabels.size(); });
    if (!withoutPrice_.empty()) {
      result_.warnings.push_back(fmt::format("left out: {} without a price, such as row {}",
                                             counted(std::ssize(withoutPrice_), "row"), withoutPrice_.front()));
    }
    return std::move(result_);
  }

 private:
  /// The separator is the one that gives a row of titles. Returns the column of the types.
  size_t findTitles(std::string_view text, const ImportOptions& options) {
    std::optional<Error> unreadable;
    for (const char separator : {'\t', ';', ',', '|'}) {
      try {
        rows_ = readSheet(text, separator);
      } catch (const Error& error) {
        unreadable = error;
        continue;
      }
      for (size_t i = 0; i < std::min(rows_.size(), kMaxRowsAboveTitles); ++i) {
        const std::optional<size_t> type =
            rows_[i].cells.size() < 2 ? std::nullopt : findTypeColumn(rows_[i].cells, options);
        if (!type) continue;
        titles_ = rows_[i].cells;
        rows_.erase(rows_.begin(), rows_.begin() + static_cast<ptrdiff_t>(i + 1));
        separator_ = separator;
        return *type;
      }
    }
    if (unreadable) throw Error(*unreadable);
    refuse("no row of titles names the instance type; call that column \"instance type\", or give --type-column");
  }

  void checkWidth(SheetRow& row) const {
    while (row.cells.size() > titles_.size() && row.cells.back().empty()) row.cells.pop_back();
    if (row.cells.size() > titles_.size())
      refuse("it has {} cells, but there are {} titles; does a price have a comma without quotation marks?",
             row.cells.size(), titles_.size());
    row.cells.resize(titles_.size());
  }

  void inCell(const SheetRow& row, size_t column, const std::function<void(const std::string&)>& read) const {
    within(fmt::format("row {}, column {}", row.number, quote(titles_[column])), [&] { read(row.cells[column]); });
  }

  void noteCurrency(const std::string& code) {
    if (code.empty() || !mayGuessCurrency_) return;
    if (!result_.currency.empty() && result_.currency != code)
      refuse("it is in {}, but others are in {}", code, result_.currency);
    result_.currency = code;
  }

  Labels labelsOf(const SheetRow& row) const {
    Labels labels;
    for (const auto& entry : columns_.labels) {
      const std::string& label = entry.second;
      inCell(row, entry.first, [&](std::string value) {
        if (label == kCapacityTypeLabel) value = plainTitle(value) == "ondemand" ? "on-demand" : lowercase(value);
        if (value.empty() && label == kInstanceTypeLabel) refuse("it is empty");
        if (!isLabelValue(value)) refuse("{} can't be the value of the label {}", quote(value), label);
        if (!value.empty()) labels[label] = value;
      });
    }
    return labels;
  }

  void addEntry(const SheetRow& row) {
    std::optional<Money> price;
    inCell(row, columns_.price, [&](const std::string& text) {
      const PriceCell cell = readPriceCell(text);
      noteCurrency(columns_.currency ? row.cells[*columns_.currency] : cell.currency);
      if (!cell.number.empty()) price = mark_.parse(cell.number, separator_);
    });
    if (!price) return withoutPrice_.push_back(row.number);
    const auto [first, isNew] = seen_.try_emplace(labelsOf(row), *price, row.number);
    if (isNew) result_.entries.push_back({first->first, *price});
    if (first->second.first != *price) {
      refuse(
          "rows {} and {} give {} different prices; remove one, or name the column that tells them apart with --label",
          first->second.second, row.number, formatSelector(selectorOf(first->first)));
    }
  }

  std::vector<SheetRow> rows_;
  std::vector<std::string> titles_;
  char separator_ = ',';
  SheetColumns columns_;
  DecimalMark mark_;
  bool mayGuessCurrency_ = true;
  std::map<Labels, std::pair<Money, int64_t>> seen_;
  std::vector<int64_t> withoutPrice_;
  ImportedPrices result_;
};

}  // namespace

ImportedPrices importPrices(std::string_view text, const ImportOptions& options) {
  return PriceImporter(text, options).run();
}

}  // namespace allot::cli
