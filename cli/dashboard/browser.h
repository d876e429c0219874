#pragma once

#include <string>

namespace allot::cli {

/// Opens a link that holds a secret in the user's browser. Every user of a machine can read its processes' arguments,
/// so the browser is given a private file that leads on to the link. The file lasts as long as this object.
class BrowserLaunch {
 public:
  /// Runs the program in BROWSER, or else the desktop's. Throws where there is none.
  explicit BrowserLaunch(const std::string& link);
  BrowserLaunch(BrowserLaunch&&) = delete;
  ~BrowserLaunch();

 private:
  void removeFolder() const;

  std::string folder_;
};

}  // namespace allot::cli
