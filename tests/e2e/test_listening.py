"""An address without a host stands for every interface, in both families."""
import socket

import pytest

from harness.programs import DIRECT, need


def has_ipv6_loopback():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        return True
    except OSError:
        return False


@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]"])
def test_a_bare_port_is_bound_in_both_families(programs, host):
    need(host == "127.0.0.1" or has_ipv6_loopback(), "needs IPv6 on loopback")
    aggregator = programs.aggregator("--listen", ":0", "--allow-plain-http", "--token", "a-long-enough-token")
    assert DIRECT.open(f"http://{host}:{aggregator.url.rpartition(':')[2]}/healthz").status == 200
