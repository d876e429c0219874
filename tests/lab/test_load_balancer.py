"""The real API server behind a load balancer that cuts idle connections."""
import time
import urllib.parse

import yaml

from harness.lab import kubeconfig_of
from harness.load_balancer import LoadBalancer
from harness.objects import pod
from harness.pools import admitted
from harness.programs import eventually


def test_every_pod_is_gated_while_idle_watches_are_cut(enforce, tmp_path):
    path = kubeconfig_of("allot-aggregator", tmp_path / "balanced")
    config = yaml.safe_load(path.read_text())
    cluster = config["clusters"][0]["cluster"]
    with LoadBalancer(urllib.parse.urlparse(cluster["server"]).port) as balancer:
        cluster["server"] = f"https://127.0.0.1:{balancer.port}"
        path.write_text(yaml.safe_dump(config))
        aggregator = enforce(flags=["--kubeconfig", path])
        for resets in False, True:
            balancer.idle_seconds, balancer.resets = 2, resets
            enough = balancer.cuts + 30
            while balancer.cuts < enough:
                assert admitted(pod("probe", labels={"app": "probe"}))["schedulingGates"]
                time.sleep(0.02)
        assert "watching /api/v1/" not in aggregator.log

        balancer.idle_seconds, balancer.has_backend = None, False
        eventually(lambda: aggregator.metric("allot_source_current") == 0)
        balancer.has_backend = True
        eventually(lambda: aggregator.metric("allot_source_current") == 1)
        aggregator.stop()
