#include "cli/commands/command.h"
#include "core/model/notice_codes.h"
#include "core/model/selector.h"
#include "shared/json/writer.h"
#include "shared/model/extended.h"

namespace allot::cli {
namespace {

constexpr std::string_view kPath = "/api/v1/extendedresources";
constexpr CsvLayout kResourceCsv{"resource name quantity", "nodes",
                                 "node state wanted applied allocatable requested error"};

Cell stateCell(std::string_view state) {
  if (state == "ready") return {state, Tone::Good};
  return {state, state == "failed" ? Tone::Bad : Tone::Warning};
}

std::string resourceTable(const json::Value& items, const Terminal& terminal) {
  using enum Column::Kind;
  Table table{{{"RESOURCE", Name},
               {"NODE", Name},
               {"WANTED", Number},
               {"APPLIED", Number},
               {"ALLOCATABLE", Number},
               {"REQUESTED", Number},
               {"STATE"}}};
  for (const auto& item : items.items()) {
    const std::string_view resource = item["resource"].text();
    if (item["nodes"].items().empty())
      table.rows.push_back({resource, {"<none>", Tone::Dim}, amountCell(resource, item["quantity"])});
    for (const auto& node : item["nodes"].items()) {
      std::vector<Cell> row{resource, textCell(node["node"])};
      for (const auto* figure : {"wanted", "applied", "allocatable", "requested"})
        row.push_back(amountCell(resource, node[figure]));
      row.push_back(stateCell(node["state"].text()));
      table.rows.push_back(std::move(row));
      if (node["error"])
        table.notes.push_back(fmt::format("{} on {}: {}", resource, node["node"].text(), node["error"].text()));
    }
  }
  return render(table, terminal);
}

std::string patchList(const json::Value& items, const Terminal& /*terminal*/) {
  std::string text;
  for (const auto& item : items.items()) {
    for (const auto& node : item["nodes"].items()) {
      if (node["error"]) text += printable(fmt::format("# {}: {}", node["node"].text(), node["error"].text())) + "\n";
      if (node["patch"].items().empty()) continue;
      text += printable(fmt::format("PATCH /api/v1/nodes/{}/status", node["node"].text())) + "\n" +
              printable(node["patch"].dump()) + "\n";
    }
  }
  return text.empty() ? "No node would change.\n" : text;
}

Labels parseNodeSelector(const std::string& text) {
  Labels labels;
  for (const Requirement& requirement : parseSelector(text)) {
    if (requirement.op != Requirement::Operator::In || requirement.values.size() != 1 ||
        !labels.emplace(requirement.key, requirement.values[0]).second) {
      refuse("a node selector is KEY=VALUE,KEY=VALUE, with each key once");
    }
  }
  return labels;
}

/// Makes `command` send what `request` gives, with --force and --dry-run.
void addChange(Command& command, const std::function<http::Request()>& request) {
  const bool& force = command.toggle("--force", "Even where pods request more than would be left");
  const bool& dryRun = command.toggle("--dry-run", "Only show the patches that the agents would send");
  command.run = [&command, &force, &dryRun, request] {
    http::Request change = request();
    change.target = http::makeTarget(change.target, {{"force", force ? "true" : ""}, {"dryRun", dryRun ? "true" : ""}});
    try {
      show(Source(command.options, false).send(change),
           {dryRun ? patchList : resourceTable, kResourceCsv, "No node has it."}, command.options.output);
    } catch (const Error& error) {
      if (error.cause().reason != notice::kBelowRequests.name) throw;
      throw error.withMessage(fmt::format("{}. Use --force to do it anyway", error.what()));
    }
    return kExitYes;
  };
}

}  // namespace

void addResource(Commands& commands) {
  Command& parent = commands.add("resource", "Register, remove and list extended resources", {"resources"});

  Command& add = commands.add("add", "Have each matching node offer so much of a resource", {}, &parent);
  const std::string& resource = add.text("RESOURCE", "Such as example.com/dongle");
  const std::string& amount = add.text("AMOUNT", "A whole number, such as 4 or 800Gi");
  const std::string& selector = add.text("-l,--selector", "Only nodes with these labels: a=b,c=d");
  const std::string& name = add.text("--name", "Of the registration, where one resource has several");
  addChange(add, [&] {
    if (amount.empty()) refuse("give a resource and an amount, like example.com/dongle 4");
    const std::string body = json::objectText([&](json::Writer& out) {
      out.field("resource", parseExtendedName(resource));
      out.field("quantity", parseExtendedAmount(amount));
      out.field("nodeSelector", within("--selector", [&] { return parseNodeSelector(selector); }));
      out.fieldOrNull("name", name);
    });
    return http::Request{"POST", std::string(kPath), {{"content-type", "application/json"}}, body};
  });

  Command& remove = commands.add("remove", "Take a resource off the nodes", {"rm", "delete"}, &parent);
  const std::string& toRemove = remove.text("RESOURCE", "A resource, or the name of one registration");
  addChange(remove, [&] {
    if (toRemove.empty()) refuse("give the resource to remove");
    return http::Request{"DELETE", fmt::format("{}/{}", kPath, http::escape(toRemove))};
  });

  Command& list = commands.add("list", "Wanted, applied, allocatable and requested on each node", {"ls"}, &parent);
  list.parameter("RESOURCE", "resource", "Only this one");
  list.serve(std::string(kPath), Command::Scope::Nodes,
             {resourceTable, kResourceCsv, "No extended resources are registered."});
}

}  // namespace allot::cli
