#include "shared/http/proxy.h"

#include <gtest/gtest.h>

#include "shared/base/error.h"

namespace allot::http {
namespace {

TEST(Proxy, NoProxyFollowsGo) {
  const struct {
    const char* server;
    const char* noProxy;
    bool bypasses;
  } cases[] = {
      {"https://api.example.com", "", false},
      {"https://localhost:6443", "", true},
      {"https://127.8.0.1", "", true},
      {"https://[::1]:6443", "", true},
      {"https://api.example.com", "other.org, *", true},
      {"https://example.com", "example.com", true},
      {"https://API.example.com", " Example.COM ,", true},
      {"https://badexample.com", "example.com", false},
      {"https://example.com", ".example.com", false},
      {"https://api.example.com", ".example.com", true},
      {"https://example.com", "*.example.com", false},
      {"https://api.example.com", "*.example.com", true},
      {"https://example.com", "example.com:443", true},
      {"https://example.com:6443", "example.com:443", false},
      {"https://example.com", ":443", false},
      {"https://10.1.2.3", "10.1.2.3", true},
      {"https://10.1.2.3", "2.3", false},
      {"https://10.1.2.3:6443", "10.1.2.3:443", false},
      {"https://10.1.2.3", "10.0.0.0/15", true},
      {"https://10.2.2.3", "10.0.0.0/15", false},
      {"https://10.1.2.3", "0.0.0.0/0", true},
      {"https://10.1.2.3", "10.1.2.3/33", false},
      {"https://10.1.2.3", "::/0", false},
      {"https://example.com", "0.0.0.0/0", false},
      {"https://[fd00::1]", "fd00:0::1", true},
      {"https://[fd00::1]:6443", "[fd00::1]:6443", true},
      {"https://[fd00::1]", "[fd00::1]:6443", false},
      {"https://[fd00::1]", "fc00::/7", true},
      {"https://[::ffff:10.1.2.3]", "10.0.0.0/8", true},
  };
  for (const auto& each : cases)
    EXPECT_EQ(bypassesProxy(parseOrigin(each.server), each.noProxy), each.bypasses) << each.server << each.noProxy;
}

TEST(Proxy, ItsUrlMayHoldAPasswordThatIsNeverShown) {
  const Proxy proxy = parseProxy("ada@corp:p%2Fw@d@proxy:3128/");
  EXPECT_EQ(proxy.user + " " + proxy.password + " " + proxy.url(), "ada@corp p/w@d http://proxy:3128");
  EXPECT_EQ(parseProxy("socks5://[fd00::1]").url(), "socks5://[fd00::1]:1080");
  for (const char* bad : {"ftp://a:secret@proxy", "http://a:secret@", "http://a:secret@proxy:99999"}) {
    try {
      parseProxy(bad);
      ADD_FAILURE() << bad;
    } catch (const Error& error) {
      EXPECT_FALSE(contains(error.what(), "secret"));
    }
  }
}

}  // namespace
}  // namespace allot::http
