#pragma once

#include <list>

#include "shared/json/value.h"
#include "shared/kube/config.h"

namespace allot::kube {

/// Kubeconfig files, merged: the first one to define a name, or a current context, wins.
class Kubeconfig {
 public:
  explicit Kubeconfig(const std::vector<std::string>& paths);

  /// Empty where no file sets one.
  std::string currentContext() const;
  /// Sorted.
  std::vector<std::string> contextNames() const { return namesOf("context"); }
  Config read(const std::string& context) const;

 private:
  struct File {
    explicit File(std::string name);
    std::string path;
    json::Parser parser;
    json::Value root;
  };
  /// A cluster, a user or a context, and the file that it is in.
  struct Entry {
    std::string file;
    json::Value body;
  };

  std::vector<std::string> namesOf(std::string_view kind) const;
  Entry find(std::string_view kind, std::string_view name) const;

  std::list<File> files_;
};

}  // namespace allot::kube
