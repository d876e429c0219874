#include "cli/print/csv.h"

#include <set>

namespace allot::cli {
namespace {

void addFields(const json::Value& object, std::string_view names, std::vector<std::string>& fields) {
  for (const auto name : split(names, ' ')) {
    const json::Value value = object[name];
    fields.push_back(value.type() == json::Value::Type::String ? csvField(value.text()) : value.scalar());
  }
}

}  // namespace

std::string csvField(std::string_view raw) {
  std::string text = printable(raw);
  if (!text.empty() && contains("=+-@", text.substr(0, 1))) text.insert(0, "'");
  if (text.find_first_of(",\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + "\"";
}

std::string csvHeader(const CsvLayout& layout) {
  std::vector<std::string> titles;
  for (const auto name : split(layout.fields, ' ')) titles.emplace_back(name);
  if (layout.nested == "resources") titles.emplace_back("resource");
  for (const auto name : split(layout.nestedFields, ' ')) titles.emplace_back(name);
  return join(titles, ",") + "\n";
}

std::string csvWithColumnsOf(std::string_view fields, std::string_view member, std::string_view prefix,
                             const json::Value& items) {
  std::set<std::string_view> keys;
  for (const json::Value& item : items.items()) {
    for (const auto& entry : item[member].members()) keys.insert(entry.first);
  }
  std::string text = csvHeader({fields});
  for (const std::string_view key : keys)
    text.insert(text.size() - 1, "," + csvField(std::string(prefix) + std::string(key)));
  for (const json::Value& item : items.items()) {
    text += csvRows({fields}, item);
    for (const std::string_view key : keys) text.insert(text.size() - 1, "," + item[member][key].scalar());
  }
  return text;
}

std::string csvRows(const CsvLayout& layout, const json::Value& item) {
  std::vector<std::string> common;
  addFields(item, layout.fields, common);
  if (layout.nested.empty()) return join(common, ",") + "\n";
  std::string rows;
  const auto addRow = [&](std::vector<std::string> fields, const json::Value& nested) {
    addFields(nested, layout.nestedFields, fields);
    rows += join(fields, ",") + "\n";
  };
  const json::Value nested = item[layout.nested];
  if (nested.type() == json::Value::Type::Array) {
    for (const auto& element : nested.items()) addRow(common, element);
    if (rows.empty()) {  // An item without elements still gets a row, whose nested fields are empty.
      common.resize(common.size() + split(layout.nestedFields, ' ').size());
      rows = join(common, ",") + "\n";
    }
    return rows;
  }
  for (const auto& [key, member] : nested.members()) {
    std::vector<std::string> fields = common;
    fields.push_back(csvField(key));
    addRow(std::move(fields), member);
  }
  return rows;
}

}  // namespace allot::cli
