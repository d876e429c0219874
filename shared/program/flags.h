#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shared/base/time.h"

namespace CLI {
class App;
}

namespace allot {

/// A program's command line, or that of one of its commands. It keeps CLI11, which is slow to compile, to one file.
///
/// `names` is like "-n,--namespace", or "NAME" for a positional argument. A target must outlive `parse`.
class Flags {
 public:
  Flags(const std::string& program, const std::string& description);
  Flags(Flags&&) noexcept;
  ~Flags();

  void text(const std::string& names, std::string& target, const std::string& help);
  /// A flag that may be given several times.
  void list(const std::string& names, std::vector<std::string>& target, const std::string& help);
  void toggle(const std::string& names, bool& target, const std::string& help);
  void duration(const std::string& names, Duration& target, Duration minimum, const std::string& help);
  /// `take` throws an Error to refuse the value.
  void parsed(const std::string& names, const std::function<void(const std::string&)>& take, const std::string& help,
              const std::string& shownDefault = {});

  /// Adds a subcommand and returns its flags. The parent's flags are accepted after the subcommand's name too.
  Flags& command(const std::string& name, const std::string& description, const std::vector<std::string>& aliases = {});
  bool chosen() const;

  /// Lets each flag also come from ALLOT_ITS_NAME, or else from the YAML file that `--config` names.
  void acceptEnvironmentAndFile();

  /// Returns false if it printed the help or the version, so that the program is done. Throws on bad input.
  bool parse(int argc, const char* const* argv);

 private:
  struct State;
  explicit Flags(CLI::App* app);
  std::unique_ptr<State> state_;
};

}  // namespace allot
