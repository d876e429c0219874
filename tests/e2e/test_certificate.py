import stat
import subprocess

import pytest

from harness.programs import allot, run


def certify(folder, hosts):
    return allot("certificate", "--dir", folder, "--hosts", hosts)["items"][0]["made"]


def verifies(folder, *flags):
    command = ["openssl", "verify", "-x509_strict", "-purpose", "sslserver", "-CAfile", "ca.crt", *flags, "tls.crt"]
    return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0


def test_it_is_made_once_and_more_names_keep_the_authority(tmp_path):
    assert certify(tmp_path, "a.example, 192.0.2.5,::1")
    assert verifies(tmp_path, "-verify_hostname", "a.example") and verifies(tmp_path, "-verify_ip", "::1")
    assert not verifies(tmp_path, "-verify_hostname", "b.example")
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}
    assert modes == {"ca.crt": 0o644, "ca.key": 0o600, "tls.crt": 0o644, "tls.key": 0o640}
    authority = (tmp_path / "ca.crt").read_text()
    assert not certify(tmp_path, "192.0.2.5,a.example")
    assert certify(tmp_path, "b.example") and verifies(tmp_path, "-verify_hostname", "b.example")
    assert (tmp_path / "ca.crt").read_text() == authority


def test_one_that_ends_within_a_year_is_renewed(tmp_path):
    certify(tmp_path, "a.example")
    sign = "openssl req -key tls.key -subj /CN=a -addext subjectAltName=DNS:a.example -CA ca.crt -CAkey ca.key"
    for days, renewed in [(400, False), (300, True)]:
        subprocess.run(f"{sign} -new -days {days} -out tls.crt", shell=True, cwd=tmp_path, check=True)
        assert certify(tmp_path, "a.example") == renewed


def test_a_certificate_from_elsewhere_is_left_alone(tmp_path):
    certify(tmp_path, "a.example")
    (tmp_path / "ca.key").unlink()
    before = (tmp_path / "tls.key").read_text()
    done = run("allot", "certificate", "--dir", tmp_path, "--hosts", "b.example")
    assert done.returncode == 2 and "came from elsewhere" in done.stderr
    assert (tmp_path / "tls.key").read_text() == before


@pytest.mark.parametrize(
    "flags, words",
    [
        (["--dir", "out"], "--hosts is needed"),
        (["--dir", "out", "--hosts", "https://a.example"], '"https://a.example" is neither'),
        (["--hosts", "a.example"], "either --dir or --secret"),
        (["--hosts", "a.example", "--secret", "tls"], "needs a cluster"),
    ],
)
def test_bad_input(tmp_path, flags, words):
    done = run("allot", "certificate", *[tmp_path / flag if flag == "out" else flag for flag in flags])
    assert done.returncode == 2 and words in done.stderr
    assert not list(tmp_path.iterdir())
