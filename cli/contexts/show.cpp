#include "cli/contexts/show.h"

#include <algorithm>

#include "cli/contexts/merge.h"
#include "cli/print/cluster_column.h"

namespace allot::cli {
namespace {

/// A question that every cluster refuses in the same words, such as one with a bad selector, is the user's mistake.
void throwIfQuestionIsBad(const std::vector<ClusterAnswer>& answers) {
  const std::optional<Error>& first = answers.front().failure;
  if (!first || first->fault() != Fault::BadInput) return;
  const auto failsAlike = [&](const ClusterAnswer& it) {
    return it.failure && std::string_view(it.failure->what()) == first->what();
  };
  if (std::ranges::all_of(answers, failsAlike)) throw Error(*first);
}

/// `csvField` escapes line breaks, so each line is a row.
void printMergedCsv(const MergedAnswer& merged, const View& view) {
  std::string header;
  std::string rows;
  for (const MergedAnswer::Part& part : merged.parts()) {
    const std::string text = csvOf(part.answer["items"], view);
    const std::vector<std::string_view> lines = split(text, '\n');
    header = lines.front();
    for (size_t i = 1; i < lines.size(); ++i) rows += fmt::format("{},{}\n", csvField(part.cluster), lines[i]);
  }
  print("cluster," + header + "\n" + rows);
}

void printMergedTables(const MergedAnswer& merged, const View& view) {
  std::vector<std::string> clusters;
  for (const MergedAnswer::Part& part : merged.parts()) {
    if (!part.failure) clusters.push_back(part.cluster);
  }
  ClusterColumn items(clusters, Terminal::detect());
  ClusterColumn footers(clusters, Terminal::detect());
  for (const MergedAnswer::Part& part : merged.parts()) {
    if (part.failure) continue;
    if (!part.answer["items"].items().empty())
      items.add(part.cluster, [&](const Terminal& terminal) { return view.text(part.answer["items"], terminal); });
    if (view.footer)
      footers.add(part.cluster, [&](const Terminal& terminal) { return view.footer(part.answer, terminal); });
  }
  const std::string above = items.text();
  const std::string below = footers.text();
  if (above.empty() && !clusters.empty() && !view.whenEmpty.empty())
    fmt::print(stderr, "{}: {}\n", printable(join(clusters, ", ")), view.whenEmpty);
  print(above + (above.empty() || below.empty() ? "" : "\n") + below);
}

}  // namespace

ExitCode showContexts(const Options& options, bool needsAggregator, const Question& question, const View& view,
                      const Judge& judge) {
  std::vector<ClusterAnswer> answers = askContexts(options, needsAggregator, question);
  throwIfQuestionIsBad(answers);
  const MergedAnswer merged(std::move(answers));
  if (options.output == Output::Json) {
    print(merged.json());
  } else {
    (options.output == Output::Csv ? printMergedCsv : printMergedTables)(merged, view);
    for (const std::string& warning : merged.warnings()) fmt::print(stderr, "warning: {}\n", printable(warning));
  }
  for (const MergedAnswer::Part& part : merged.parts()) {
    if (part.failure)
      fmt::print(stderr, "allot: {} is left out: {}\n", printable(part.cluster), printable(part.failure->what()));
  }
  if (!merged.isComplete()) return kExitUnreachable;
  return judge ? judge(merged.json()) : kExitYes;
}

}  // namespace allot::cli
