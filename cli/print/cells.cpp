#include "cli/print/cells.h"

#include <algorithm>
#include <cmath>

#include "shared/base/error.h"
#include "shared/model/units.h"

namespace allot::cli {
namespace {

using enum Column::Kind;

std::optional<double> ratio(const json::Value& part, const json::Value& whole) {
  return part && whole.number() > 0 ? std::optional(*part.number() / *whole.number()) : std::nullopt;
}

Tone toneFor(std::optional<double> share) {
  if (share >= 0.9) return Tone::Bad;
  return share >= 0.75 ? Tone::Warning : Tone::Plain;
}

Cell withShare(Cell cell, const json::Value& part, const json::Value& whole) {
  const auto share = ratio(part, whole);
  cell.text += fmt::format(" {:>4}", share ? percent(*share) : "");
  return cell;
}

/// A minor resource, such as ephemeral storage, gets a row only once something requests it.
bool isShownByDefault(std::string_view resource, const json::Value& figures) {
  if (resource == kCpu || resource == kMemory || resource == kPods) return true;
  if (figures["requested"].number() > 0) return true;
  const bool isExtendedOrHugePages = contains(resource, "/") || resource.starts_with("hugepages-");
  return isExtendedOrHugePages && figures["allocatable"].number() > 0;
}

/// CPU and memory come first, and pods last.
int rankOf(std::string_view resource) {
  if (resource == kCpu) return 0;
  if (resource == kMemory) return 1;
  return resource == kPods ? 3 : 2;
}

std::vector<std::string_view> shownResources(const json::Value& resources, const std::string& only) {
  std::vector<std::string_view> names;
  for (const auto& [name, figures] : resources.members()) {
    const bool shown = only.empty() ? isShownByDefault(name, figures) : only == "all" || only == name;
    if (shown) names.push_back(name);
  }
  std::ranges::stable_sort(names, {}, rankOf);
  return names;
}

std::string remarksOn(const json::Value& item) {
  std::vector<std::string> remarks;
  if (item["nodes"]) remarks.push_back(counted(*item["nodes"].integer(), "node"));
  if (item["stale"].boolean()) remarks.emplace_back("stale");
  if (item["ready"] && !item["ready"].boolean()) remarks.emplace_back("NotReady");
  if (item["unschedulable"].boolean()) remarks.emplace_back("cordoned");
  return remarks.empty() ? "" : " (" + join(remarks, ", ") + ")";
}

}  // namespace

Cell amountCell(std::string_view resource, const json::Value& amount) {
  return amount ? Cell(display(resource, Amount(*amount.integer()))) : Cell("-", Tone::Dim);
}

Cell textCell(const json::Value& text) { return text ? Cell(text.scalar()) : Cell("-", Tone::Dim); }

Cell limitCell(std::string_view resource, const json::Value& figures, Table& table) {
  Cell cell = amountCell(resource, figures["limits"]);
  if (figures["limits"] && figures["unbounded"].integer() > 0) {
    cell.text += "+";
    table.notes.emplace_back("+ Some have no limit, and so are not in this sum.");
  }
  return cell;
}

Cell usedCell(std::string_view resource, const json::Value& figures) {
  Cell cell = amountCell(resource, figures["used"]);
  if (figures["used"] && figures["unbounded"].integer() == 0)
    cell.tone = toneFor(ratio(figures["used"], figures["limits"]));
  return cell;
}

Cell barCell(const json::Value& figures, const json::Value& whole) {
  constexpr int kWidth = 10;
  const auto used = ratio(figures["used"], whole), requested = ratio(figures["requested"], whole);
  if (!used && !requested) return {};
  const auto blocks = [](std::optional<double> share) {
    return std::lround(std::min(share.value_or(0), 1.0) * kWidth);
  };
  const Tone tone = toneFor(std::max(used, requested));
  Cell bar("", tone == Tone::Plain ? Tone::Good : tone);
  for (int i = 0; i < kWidth; ++i) {
    if (i < blocks(used)) {
      bar.text += "█";
    } else {
      bar.text += i < blocks(requested) ? "▒" : "·";
    }
  }
  return bar;
}

void addRequestColumns(Table& table) {
  for (const auto* title : {"CPU REQ", "LIMIT", "USED", "MEM REQ", "LIMIT", "USED"})
    table.columns.push_back({title, Number});
  table.columns.push_back({"ALSO REQUESTS", Name});
}

void addRequestCells(const json::Value& resources, std::vector<Cell>& row, Table& table) {
  for (const auto resource : {kCpu, kMemory}) {
    const json::Value figures = resources[resource];
    row.insert(row.end(), {amountCell(resource, figures["requested"]), limitCell(resource, figures, table),
                           usedCell(resource, figures)});
  }
  std::vector<std::string> others;
  for (const auto& [name, figures] : resources.members()) {
    if (name != kCpu && name != kMemory && name != kPods && figures["requested"].number() > 0) {
      others.push_back(fmt::format("{}={}", name, amountCell(name, figures["requested"]).text));
    }
  }
  row.emplace_back(join(others, ","));
}

void addPoolColumns(Table& table) {
  for (const auto* title : {"NODES", "CPU REQ/ALLOC", "MEM REQ/ALLOC"}) table.columns.push_back({title, Number});
}

void addPoolCells(int64_t nodes, const json::Value& resources, std::vector<Cell>& row) {
  row.emplace_back(std::to_string(nodes));
  for (const auto resource : {kCpu, kMemory}) {
    const json::Value requested = resources[resource]["requested"], allocatable = resources[resource]["allocatable"];
    row.emplace_back(amountCell(resource, requested).text + "/" + amountCell(resource, allocatable).text,
                     toneFor(ratio(requested, allocatable)));
  }
}

Table allocatableTable(const std::string& title, const json::Value& items, const std::string& only,
                       const Terminal& terminal) {
  Table table{{{title, Name},
               {"RESOURCE", Name},
               {"ALLOC", Number},
               {"REQUESTED", Number},
               {"LIMITS", Number},
               {"USED", Number},
               {"FREE", Number},
               {"█USED ▒REQ", Bar}}};
  for (const auto& item : items.items()) {
    Cell name((item["name"] ? item["name"].string() : "<none>") + remarksOn(item),
              item["stale"].boolean() ? Tone::Warning : Tone::Plain);
    for (const auto resource : shownResources(item["resources"], only)) {
      const json::Value figures = item["resources"][resource], whole = figures["allocatable"];
      Cell requested = amountCell(resource, figures["requested"]), limits = limitCell(resource, figures, table);
      Cell used = amountCell(resource, figures["used"]), free = amountCell(resource, figures["free"]);
      if (figures["requested"]) requested.tone = toneFor(ratio(figures["requested"], whole));
      if (figures["used"]) used.tone = toneFor(ratio(figures["used"], whole));
      if (resource == kMemory && figures["overcommit"].number() > 1) limits.tone = Tone::Warning;
      if (figures["free"] && figures["free"].number() < 0) free.tone = Tone::Bad;
      if (item["usedSource"].text() == "metrics.k8s.io" && (resource == kCpu || resource == kMemory)) {
        used.text.insert(0, "~");
        table.notes.emplace_back("~ From metrics.k8s.io: the node has no agent that reports.");
      }
      if (item["unmeasured"].integer() > 0 && figures["used"] && resource != kPods) {
        used.text += "?";
        table.notes.emplace_back("? Leaves out nodes whose use is not known.");
      }
      table.rows.push_back({name, resource, amountCell(resource, whole),
                            withShare(requested, figures["requested"], whole),
                            withShare(limits, figures["limits"], whole), withShare(used, figures["used"], whole), free,
                            barCell(figures, whole)});
      if (terminal.width) name = {};  // In a pipe each line keeps its name, for grep.
    }
  }
  return table;
}

std::string reasonsText(const json::Value& reasons) {
  std::vector<std::string> parts;
  for (const auto& [words, nodes] : reasons.members())
    parts.push_back(nodes.integer() > 0 ? fmt::format("{} {}", *nodes.integer(), words) : std::string(words));
  return join(parts, ", ");
}

std::string shortTime(const json::Value& time) {
  const std::string_view text = time.text();  // Such as 2026-03-01T09:00:00.123Z.
  return fmt::format("{} {}", text.substr(0, 10), text.substr(11, 8));
}

}  // namespace allot::cli
