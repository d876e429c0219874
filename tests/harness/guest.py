"""A real kernel of our own: Debian's, under QEMU, with BusyBox and the three programs."""
import json
import os
import re
import select
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness.programs import BIN, need

INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc; mount -t sysfs sysfs /sys; mount -t devtmpfs dev /dev
ip link set lo up
stty raw -echo
echo "@@ 0"
while line=$(head -n 1); do eval "$line" </dev/null 2>&1; printf '\\n@@ %s\\n' $?; done
"""


def shell(command, **options):
    return subprocess.run(command, shell=True, check=True, capture_output=True, text=True, **options).stdout


def kernel_image():
    image = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "allot/vmlinuz"
    if not image.exists():
        package = re.search(r"Depends: (linux-image\S+)", shell("apt-cache depends linux-image-cloud-amd64 || true"))
        need(package, "needs apt's lists to hold Debian's linux-image-cloud-amd64")
        with tempfile.TemporaryDirectory() as work:
            shell(
                f"apt-get -qq download {package[1]} && dpkg-deb --fsys-tarfile *.deb | tar -x --wildcards './boot/*'",
                cwd=work,
            )
            image.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(next(Path(work).glob("boot/vmlinuz-*")), image)
    return image


def copy_programs(root, *programs):
    """Puts them in root/bin, with the libraries that they load."""
    (root / "bin").mkdir(parents=True, exist_ok=True)
    for program in programs:
        shutil.copy(program, root / "bin")
        for library in re.findall(r"/\S+", shell(f"ldd {program} || true")):
            (root / library[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(library, root / library[1:])


class Guest:
    def __init__(self, folder):
        """Its disk, /dev/nvme0n1, holds zeros, and reads 40 MB a second."""
        need(shutil.which("qemu-system-x86_64") and os.uname().machine == "x86_64", "needs QEMU on x86-64")
        root = folder / "root"
        copy_programs(root, "/bin/busybox", BIN / "allot", BIN / "allot-agent", BIN / "allot-aggregator")
        for name in ("dev", "proc", "sys", "tmp"):
            (root / name).mkdir()
        (root / "init").write_text(INIT)
        (root / "init").chmod(0o755)
        shell("find . | cpio -o -H newc --quiet >../initrd", cwd=root)
        self.qemu = subprocess.Popen(
            [
                "qemu-system-x86_64",
                "-accel",
                "tcg",
                "-cpu",
                "max",
                "-m",
                "512",
                "-smp",
                "2",
                "-nic",
                "none",
                "-drive",
                "driver=null-co,read-zeroes=on,size=4G,if=none,id=disk,throttling.bps-total=40000000",
                "-device",
                "nvme,drive=disk,serial=disk",
                "-display",
                "none",
                "-serial",
                "stdio",
                "-no-reboot",
                "-kernel",
                kernel_image(),
                "-initrd",
                folder / "initrd",
                "-append",
                "console=ttyS0 loglevel=0 panic=-1",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        try:
            self.read_answer()
        except BaseException:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.qemu.kill()
        self.qemu.wait()

    def read_answer(self):
        data = b""
        while not (end := re.search(rb"@@ (\d+)\r?\n$", data[-12:])):
            assert select.select([self.qemu.stdout], [], [], 180)[0], f"the guest is silent after {data[-500:]}"
            piece = self.qemu.stdout.read(65536)
            assert piece, f"the guest has stopped after {data[-500:]}"
            data += piece
        return int(end[1]), data[: -len(end[0])].decode().strip()

    def sh(self, command, check=True):
        self.qemu.stdin.write(command.replace("\n", " ").encode() + b"\n")
        status, output = self.read_answer()
        assert status == 0 or not check, f"{command}: {output}"
        return output

    def json(self, command):
        """Standard error is shown only after a failure. It is a terminal, on which the CLI would show its progress."""
        return json.loads(self.sh(f"{{ {command}; }} 2>/stderr || {{ cat /stderr; false; }}"))
