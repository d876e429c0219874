#include "aggregator/cluster/files/input.h"
#include "cli/commands/command.h"
#include "cli/prices/import.h"
#include "shared/json/writer.h"
#include "shared/model/names.h"

namespace allot::cli {
namespace {

std::string entryText(const PriceList::Entry& entry) {
  return json::objectText([&](json::Writer& out) {
    out.field("matchLabels", entry.matchLabels);
    out.field("perHour", entry.perHour);
  });
}

/// Each value is written as JSON, which YAML can't take for a number or a boolean.
std::string priceListYaml(const std::string& name, const ImportedPrices& prices) {
  std::string text = fmt::format("apiVersion: allot.dev/v1alpha1\nkind: PriceList\nmetadata:\n  name: {}\nspec:\n",
                                 json::toText(name));
  if (!prices.currency.empty()) text += fmt::format("  currency: {}\n", json::toText(prices.currency));
  text += "  nodes:\n";
  for (const PriceList::Entry& entry : prices.entries) {
    text += "    - matchLabels:\n";
    for (const auto& [key, value] : entry.matchLabels)
      text += fmt::format("        {}: {}\n", json::toText(key), json::toText(value));
    text += fmt::format("      perHour: {}\n", json::toText(entry.perHour));
  }
  return text;
}

std::string priceListJson(const std::string& name, const ImportedPrices& prices) {
  const std::string text = json::objectText([&](json::Writer& out) {
    out.field("apiVersion", "allot.dev/v1alpha1");
    out.field("kind", PriceList::kKind);
    out.key("metadata").object([&] { out.field("name", name); });
    out.key("spec").object([&] {
      if (!prices.currency.empty()) out.field("currency", prices.currency);
      out.key("nodes").array([&] {
        for (const PriceList::Entry& entry : prices.entries) out.raw(entryText(entry));
      });
    });
  });
  return text + "\n";
}

ByName<std::string> labelsByColumn(const std::vector<std::string>& given) {
  ByName<std::string> labels;
  for (const std::string& text : given) {
    const size_t equals = text.rfind('=');
    const std::string label = text.substr(equals + 1);
    if (equals == std::string::npos || (!label.empty() && !isLabelKey(label)))
      refuse("--label: {} must be COLUMN=LABEL", quote(text));
    labels[text.substr(0, equals)] = label;
  }
  return labels;
}

}  // namespace

void addPrices(Commands& commands) {
  Command& prices = commands.add("prices", "Make a PriceList");
  Command& command =
      commands.add("import", "Print a PriceList for a CSV file of instance types and hourly prices", {}, &prices);
  const std::string& path = command.text("FILE", "The file, or -");
  const std::string& name = command.text("--name", "The PriceList's name [default]");
  const std::string& currency = command.text("--currency", "Such as USD [the one that the file shows]");
  const std::string& typeColumn = command.text("--type-column", "The title of the column of instance types");
  const std::string& priceColumn = command.text("--price-column", "The title of the column of hourly prices");
  const auto labels = std::make_shared<std::vector<std::string>>();
  command.flags.list("--label", *labels, "COLUMN=LABEL: nodes must match this column too; COLUMN= leaves it out");
  command.run = [&, labels] {
    if (path.empty()) refuse("give the file, or -");
    if (command.options.output == Output::Csv) refuse("--output: it prints YAML, or JSON");
    const std::string listName = name.empty() ? "default" : name;
    if (!isDnsSubdomain(listName)) refuse("--name: {} is not an object's name", quote(listName));
    const ImportOptions options{typeColumn, priceColumn, labelsByColumn(*labels), currency};
    const ImportedPrices imported =
        within(nameOfInput(path), [&] { return importPrices(Input(path).text(), options); });
    print(command.options.output == Output::Json ? priceListJson(listName, imported)
                                                 : priceListYaml(listName, imported));
    for (const std::string& warning : imported.warnings) fmt::print(stderr, "warning: {}\n", printable(warning));
    return kExitYes;
  };
}

}  // namespace allot::cli
