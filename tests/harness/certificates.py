"""Self-signed certificates, each its own authority."""
import subprocess


def make_certificate(folder, name="tls", names="IP:127.0.0.1"):
    """The paths of the certificate and its key. Both are replaced whole, as the kubelet replaces a Secret's."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=allot".split()
    subprocess.run(
        [*command, "-addext", f"subjectAltName={names}", "-out", f"{certificate}.new", "-keyout", f"{key}.new"],
        check=True,
        capture_output=True,
    )
    for path in certificate, key:
        path.with_name(path.name + ".new").rename(path)
    return certificate, key


def issue_certificate(issuer, name, *extensions):
    """The paths of a certificate and its key, signed by `issuer`, which is another such pair."""
    certificate, key = (issuer[0].with_name(f"{name}.{suffix}") for suffix in ("crt", "key"))
    command = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN={name}".split()
    command += ["-CA", issuer[0], "-CAkey", issuer[1], "-out", certificate, "-keyout", key]
    subprocess.run([*command, *[f"-addext={each}" for each in extensions]], check=True, capture_output=True)
    return certificate, key
